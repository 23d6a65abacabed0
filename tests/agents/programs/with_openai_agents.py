import asyncio
import sys

from agents import Agent, Runner, function_tool
from tools import TOOLS, Outcome


async def main():
    agent = Agent(name="Support", model="gpt-4.1-mini", tools=list(map(function_tool, TOOLS)), output_type=Outcome)
    run = Runner.run_streamed(agent, sys.argv[1])
    async for _ in run.stream_events():
        pass
    print(f"Refunded {run.final_output.refunded}.")


asyncio.run(main())
