"""A LangGraph agent that quotes the price of shipping a parcel."""

import argparse
import math
import sys

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

PROMPT = SystemMessage("You quote shipping prices. Reply with the price alone.")
ZONES = {"portugal": 1, "norway": 2, "japan": 3}


@tool
def find_zone(country: str) -> str:
    """Find the shipping zone of a country, by its English name."""
    return str(ZONES.get(country.lower(), "we do not ship there"))


@tool
def quote(zone: int, kilograms: float) -> str:
    """Work out the price of sending a parcel to a zone."""
    return f"{4 + 2.5 * zone * math.ceil(kilograms):.2f} EUR"


def answer(question: str, model_name: str) -> str:
    tools = [find_zone, quote]
    model = ChatOpenAI(model=model_name).bind_tools(tools)

    def think(state: MessagesState) -> dict[str, list[BaseMessage]]:
        return {"messages": [model.invoke([PROMPT, *state["messages"]])]}

    graph = StateGraph(MessagesState)
    graph.add_node("think", think)
    graph.add_node("tools", ToolNode(tools))
    graph.add_edge(START, "think")
    graph.add_conditional_edges("think", tools_condition)
    graph.add_edge("tools", "think")
    final = graph.compile().invoke(MessagesState(messages=[HumanMessage(question)]))
    return str(final["messages"][-1].text)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True)
    print(answer(sys.stdin.read(), parser.parse_args().model))
