"""The usual way to build a support agent, to compare Shopclerk with.

    python baseline.py SHOP_FILE POLICY_FOLDER PROMPT_FOLDER PORT

It gets Shopclerk's prompts and embedding model, and tools for the same jobs. It is spared all that
it can be: it checks no credential, rule or reply, stores and logs nothing, and keeps no tool
results in its history.
"""

import json
import os
import sys
import uuid
from collections import defaultdict, deque
from pathlib import Path

import faiss
import uvicorn
from fastapi import BackgroundTasks, FastAPI
from langchain.agents import create_agent
from langchain.agents.middleware import ModelRequest, dynamic_prompt
from langchain.tools import ToolRuntime, tool
from langchain_openai import ChatOpenAI
from langchain_text_splitters import RecursiveCharacterTextSplitter
from pydantic import BaseModel
from sentence_transformers import SentenceTransformer

HISTORY_MESSAGES = 20

shop_file, policy_folder, prompt_folder = map(Path, sys.argv[1:4])
shop = json.loads(shop_file.read_bytes())
customers = {customer["id"]: customer for customer in shop["customers"]}
orders = defaultdict(dict)
for order in shop["orders"]:
    orders[order["customer_id"]][order["id"]] = order
histories = defaultdict(lambda: deque(maxlen=HISTORY_MESSAGES))
profiles, tickets, pending = defaultdict(dict), defaultdict(list), {}

embedder = SentenceTransformer("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
splitter = RecursiveCharacterTextSplitter(chunk_size=500, chunk_overlap=50)
chunks = [
    {"source": file.name, "text": text}
    for file in sorted(policy_folder.glob("*.md"))
    for text in splitter.split_text(file.read_text(encoding="utf-8"))
]
index = faiss.IndexFlatIP(384)
index.add(embedder.encode([chunk["text"] for chunk in chunks], normalize_embeddings=True))


class Address(BaseModel):
    line1: str
    city: str
    postal_code: str
    country: str


class Swap(BaseModel):
    from_variant_id: str
    to_variant_id: str


def find(runtime: ToolRuntime, order_id: str) -> dict:
    return orders[runtime.context].get(order_id, {"error": "There is no such order."})


def propose(runtime: ToolRuntime, record: dict, **changes: object) -> dict:
    pending[runtime.context] = record, changes
    return {"ask_the_customer_to_confirm": changes}


@tool
async def query_order_status(order_id: str, runtime: ToolRuntime) -> dict:
    """Get an order's status, items, parcels, payments and refunds."""
    return find(runtime, order_id)


@tool
async def query_logistics(tracking_number: str, runtime: ToolRuntime) -> dict:
    """Get a parcel's carrier, estimated delivery and checkpoints."""
    parcels = (p for order in orders[runtime.context].values() for p in order.get("shipments", []))
    return next((p for p in parcels if p["tracking_number"] == tracking_number), {})


@tool
async def query_complaint(runtime: ToolRuntime) -> list:
    """List the customer's complaints and other tickets, with their status."""
    return tickets[runtime.context]


@tool
def search_knowledge_base(query: str) -> list:
    """Search the shop's policies and help pages."""
    _, found = index.search(embedder.encode([query], normalize_embeddings=True), 3)
    return [chunks[row] for row in found[0]]


@tool
async def list_orders(runtime: ToolRuntime) -> list:
    """List the customer's orders. Use it to find an order whose number is not given."""
    return list(orders[runtime.context].values())


@tool
async def get_customer_details(runtime: ToolRuntime) -> dict:
    """Get the customer's name, e-mail address, default address and payment methods."""
    return customers[runtime.context]


@tool
async def get_product(name: str) -> dict:
    """Get a product with its variants, their prices, and whether each is in stock."""
    return next((each for each in shop["products"] if name.lower() in each["name"].lower()), {})


@tool
async def check_refund_eligibility(order_id: str, runtime: ToolRuntime) -> dict:
    """Check whether an order can be returned."""
    return {"eligible": find(runtime, order_id).get("status") == "delivered"}


@tool
async def cancel_order(order_id: str, runtime: ToolRuntime, reason: str = "") -> dict:
    """Propose to cancel a whole order that has not shipped, and to refund what was paid."""
    return propose(runtime, find(runtime, order_id), status="cancelled", reason=reason)


@tool
async def request_refund(
    order_id: str, runtime: ToolRuntime, variant_ids: list[str] | None = None, reason: str = ""
) -> dict:
    """Propose to return delivered items for a refund. With no variant_ids, all of them."""
    order = find(runtime, order_id)
    return propose(runtime, order, status="return_requested", returned=variant_ids, reason=reason)


@tool
async def exchange_items(order_id: str, swaps: list[Swap], runtime: ToolRuntime) -> dict:
    """Propose to exchange delivered items for other variants, settling any price difference."""
    return propose(runtime, find(runtime, order_id), exchanged=[dict(swap) for swap in swaps])


@tool
async def change_order_items(order_id: str, swaps: list[Swap], runtime: ToolRuntime) -> dict:
    """Propose other variants for items not yet shipped, settling any price difference."""
    return propose(runtime, find(runtime, order_id), swapped=[dict(swap) for swap in swaps])


@tool
async def change_order_address(order_id: str, address: Address, runtime: ToolRuntime) -> dict:
    """Propose a new delivery address for an order that has not shipped."""
    return propose(runtime, find(runtime, order_id), address=dict(address))


@tool
async def change_order_payment(order_id: str, payment_method_id: str, runtime: ToolRuntime) -> dict:
    """Propose to pay for an order that has not shipped with another of the customer's methods."""
    return propose(runtime, find(runtime, order_id), payment_method_id=payment_method_id)


@tool
async def change_default_address(address: Address, runtime: ToolRuntime) -> dict:
    """Propose a new default address for future orders."""
    return propose(runtime, customers[runtime.context], address=dict(address))


@tool
async def confirm_change(runtime: ToolRuntime) -> dict:
    """Carry out the proposed change, once the customer has agreed to it."""
    record, changes = pending.pop(runtime.context, ({}, {}))
    record.update(changes)
    return {"done": changes}


@tool
async def create_support_ticket(
    subject: str, description: str, runtime: ToolRuntime, order_id: str | None = None
) -> dict:
    """Pass a complaint or a request to staff, to be dealt with later."""
    ticket = {"id": uuid.uuid4().hex[:8], "subject": subject, "order_id": order_id}
    tickets[runtime.context].append(ticket | {"description": description, "status": "open"})
    return ticket


@tool
async def transfer_to_human(reason: str, runtime: ToolRuntime) -> dict:
    """Call a member of staff into the conversation, when the customer wants or needs one now."""
    tickets[runtime.context].append({"subject": reason, "status": "waiting"})
    return {"transferred": True}


TOOLS = [
    *(query_order_status, query_logistics, query_complaint, search_knowledge_base, list_orders),
    *(get_customer_details, get_product, check_refund_eligibility, cancel_order, request_refund),
    *(exchange_items, change_order_items, change_order_address, change_order_payment),
    *(change_default_address, confirm_change, create_support_ticket, transfer_to_human),
]
SUPPORT, DISTIL = (
    (prompt_folder / name).read_text(encoding="utf-8") for name in ("support.md", "distil.md")
)


@dynamic_prompt
def with_profile(request: ModelRequest) -> str:
    prompt = SUPPORT.format(persona="Xiaozhi", shop="Test Shop")
    return f"{prompt}\nThe customer's profile: {json.dumps(profiles[request.runtime.context])}"


model = ChatOpenAI(model=os.environ["OPENAI_MODEL"], temperature=0.3)
agent = create_agent(model, TOOLS, middleware=[with_profile])
app = FastAPI()


class Chat(BaseModel):
    user_id: str
    message: str
    conversation_id: str | None = None


async def update_profile(user_id: str, message: str) -> None:
    answer = await model.ainvoke(
        [("system", DISTIL), ("user", message)],
        extra_body={"response_format": {"type": "json_object"}},
    )
    profiles[user_id] |= {fact["key"]: fact["value"] for fact in json.loads(answer.text)["facts"]}


@app.post("/api/chat")
async def chat(body: Chat, afterwards: BackgroundTasks) -> dict:
    conversation_id = body.conversation_id or uuid.uuid4().hex
    history, said = histories[conversation_id], ("user", body.message)
    state = await agent.ainvoke({"messages": [*history, said]}, context=body.user_id)
    reply = state["messages"][-1].text
    history += [said, ("assistant", reply)]
    afterwards.add_task(update_profile, body.user_id, body.message)
    return {"reply": reply, "conversation_id": conversation_id}


if __name__ == "__main__":
    uvicorn.run(app, port=int(sys.argv[4]), log_level="warning")
