import sys

from pydantic_ai import Agent
from tools import TOOLS, Outcome

agent = Agent("openai-chat:gpt-4.1-mini", tools=TOOLS, output_type=Outcome)
print(f"Refunded {agent.run_sync(sys.argv[1]).output.refunded}.")
