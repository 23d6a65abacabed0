from playwright.sync_api import expect

from tests.support.helpers import EMAIL, PHONE, assert_nothing_planted, bytes_under
from tests.support.upstream import chat_echo


def test_pasted_text_shows_findings_beside_what_a_model_gets(page, proxy, upstream, home):
    text = f"😀 <img src=x onerror=alert(1)> {EMAIL}"
    upstream.will(chat_echo)
    proxy.post("/v1/chat/completions", {"messages": [{"role": "user", "content": text}]})
    page.goto(proxy.url)
    page.fill("#text", text)
    expect(page.locator("#found mark")).to_have_text([EMAIL])
    expect(page.locator("#masked")).to_have_text(upstream.last.body["messages"][-1]["content"])
    expect(page.locator("#reasons")).to_contain_text("e-mail address")
    assert page.locator("img").count() == 0
    assert_nothing_planted(bytes_under(home))


def test_traffic_appears_with_counts_and_no_values(page, proxy, upstream):
    upstream.will(chat_echo)
    page.goto(proxy.url)
    expect(page.locator("#quiet")).to_be_visible()
    proxy.post(
        "/v1/chat/completions", {"messages": [{"role": "user", "content": EMAIL}, {"role": "tool", "content": PHONE}]}
    )
    expect(page.locator("#recent td").nth(1)).to_have_text("POST /v1/chat/completions")
    assert page.locator("#recent td").all_inner_texts()[2:] == ["ok", "1 EMAIL", "1 PHONE", "–", "1 PHONE"]


def test_the_page_asks_for_a_client_key(page, start_proxy):
    page.goto(start_proxy(client_keys={"ann": "ann-key"}).url)
    expect(page.locator("#problem")).to_contain_text("client key")
    page.fill("#key", "ann-key")
    expect(page.locator("#found mark").first).to_be_visible()
    expect(page.locator("#problem")).to_be_hidden()


def test_the_api_docs_render_without_the_internet(page, proxy):
    page.goto(f"{proxy.url}/docs")
    expect(page.get_by_text("Swap personal values for tokens")).to_be_visible()
