"""The three model APIs: how a reply is streamed. A reply is either text or one tool call."""

import json
import uuid
from typing import NamedTuple


class Call(NamedTuple):
    name: str
    arguments: dict | str


def _named(*events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def anthropic_messages(reply):
    key = uuid.uuid4().hex
    if isinstance(reply, Call):
        block = {"type": "tool_use", "id": f"toolu_{key}", "name": reply.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{key}", "type": "message", "role": "assistant", "model": "scripted"}
    reason = "tool_use" if isinstance(reply, Call) else "end_turn"
    return _named(
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    )


def openai_responses(reply):
    key = uuid.uuid4().hex
    if isinstance(reply, Call):
        call = {"call_id": f"call_{key}", "namespace": "functions", "name": reply.name}
        item = {"type": "custom_tool_call", **call, "input": reply.arguments}
    else:
        content = [{"type": "output_text", "text": reply}]
        item = {"type": "message", "id": f"msg_{key}", "role": "assistant", "content": content}
    return _named(
        {"type": "response.created", "response": {"id": f"resp_{key}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{key}"}},
    )


def gemini_content(reply):
    if isinstance(reply, Call):
        part = {"functionCall": {"name": reply.name, "args": reply.arguments}}
    else:
        part = {"text": reply}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return f"data: {json.dumps({'candidates': [candidate]})}\n\n"
