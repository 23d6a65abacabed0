"""A 2 kB answer of a support desk's model, dense with digits. All in it is invented."""

import itertools

SIZE = 2000
_PARAGRAPHS = (
    "Thank you for your message, {who}. Order {order} was placed on 14 March 2026, and came to $129.50 with shipping. "
    "It left our depot 2 days later, and should arrive within 3 to 5 working days.",
    "Uw retour met nummer RT-{order} is op 18 maart ontvangen. Wij storten € 59,95 binnen 14 dagen terug, en sturen "
    "dan een bericht aan {who}.",
    "{who} 고객님, 주문 {order}번 상품 2개는 3월 20일에 발송되었으며 배송비 3,000원은 환불해 드렸습니다.",
    "To reset the device, hold the button for 10 seconds. If error E42 shows again, install firmware 4.2 and restart "
    "it. The Model 7 has a warranty of 24 months.",
)
_ORDERS = itertools.count(58213)


def long_answer(who: str) -> str:
    """No two are alike, so no cache has seen one."""
    paragraphs = itertools.cycle(_PARAGRAPHS)
    text = ""
    while len(text.encode()) < SIZE:
        text += next(paragraphs).format(who=who, order=next(_ORDERS)) + "\n\n"
    return text.encode()[:SIZE].decode(errors="ignore")
