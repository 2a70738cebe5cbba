"""Serves a small instruction model on loopback as OpenAI's chat completions, and prints its port.

A model of this size was not trained to call tools, so its answer is constrained, as llama.cpp and vLLM do by grammar:
it picks the likeliest of the tools' names, and then writes one JSON value for each argument.
"""
import copy
import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

CONFIDENCE = "reach_confidence"
MAX_VALUE_TOKENS = 20

torch.set_grad_enabled(False)
torch.set_num_threads(1)
tokenizer = AutoTokenizer.from_pretrained(sys.argv[1])
model = AutoModelForCausalLM.from_pretrained(sys.argv[1], dtype=torch.float32)


def encode(text):
    return tokenizer(text, add_special_tokens=False, return_tensors="pt").input_ids


def begin(messages, title, described, opening):
    system = "\n".join([messages[0]["content"], title, *(f"- {name}: {text}" for name, text in described)])
    chat = [{"role": "system", "content": system}, *messages[1:]]
    text = tokenizer.apply_chat_template(chat, add_generation_prompt=True, tokenize=False) + opening
    return model(encode(text), logits_to_keep=1)


def likelihood(state, text):
    ids = encode(text)
    after = model(ids, past_key_values=copy.deepcopy(state.past_key_values))
    logits = torch.cat([state.logits[0, -1:], after.logits[0, :-1]])
    return logits.log_softmax(-1).gather(1, ids.T).sum()


def write_value(state, name, schema):
    """The first JSON value that the model writes after the argument's name, or None."""
    opening = {"string": ' "', "array": " ["}.get(str(schema.get("type")), "")
    state = model(encode(f'{name}":{opening}'), past_key_values=copy.deepcopy(state.past_key_values))
    written = []
    for _ in range(MAX_VALUE_TOKENS):
        written.append(int(state.logits[0, -1].argmax()))
        text = (opening + tokenizer.decode(written)).lstrip()
        try:
            value, end = json.JSONDecoder().raw_decode(text)
            if end < len(text) and text[end] != ".":
                return value
        except ValueError:
            pass
        state = model(torch.tensor([written[-1:]]), past_key_values=state.past_key_values)
    return None


def complete(body):
    tools = [tool["function"] for tool in body["tools"]]
    state = begin(body["messages"], "Tools:", [(tool["name"], tool["description"]) for tool in tools], '{"name": "')
    chances = torch.stack([likelihood(state, f'{tool["name"]}",') for tool in tools]).softmax(0)
    tool = tools[int(chances.argmax())]

    fields = {name: schema for name, schema in tool["parameters"]["properties"].items() if name != CONFIDENCE}
    described = [(name, f"{schema.get('description', '')} {schema.get('enum', '')}") for name, schema in fields.items()]
    state = begin(body["messages"], "Arguments:", described, f'{{"name": "{tool["name"]}", "arguments": {{"')
    arguments = {name: write_value(state, name, schema) for name, schema in fields.items()}
    arguments[CONFIDENCE] = float(chances.max())
    call = {"id": "call", "type": "function", "function": {"name": tool["name"], "arguments": json.dumps(arguments)}}
    return {"choices": [{"message": {"role": "assistant", "tool_calls": [call]}, "finish_reason": "tool_calls"}]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        answer = complete(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


server = HTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
