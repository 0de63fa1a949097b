"""An office clerk on the OpenAI Agents SDK, whose tools come from an MCP server."""

import argparse
import asyncio
import sys

from agents import Agent, Runner
from agents.mcp import MCPServerStreamableHttp


async def work(job: str, model: str, mcp_url: str) -> str:
    async with MCPServerStreamableHttp(
        {"url": mcp_url}, client_session_timeout_seconds=90
    ) as office:
        clerk = Agent(
            name="Clerk",
            instructions="Do the job with your tools, then say briefly what you found.",
            model=model,
            mcp_servers=[office],
        )
        result = await Runner.run(clerk, job)
        return result.final_output_as(str)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True)
    parser.add_argument("--mcp", required=True, metavar="URL")
    args = parser.parse_args()
    print(asyncio.run(work(sys.stdin.read(), args.model, args.mcp)))
