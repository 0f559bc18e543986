"""Stand-ins for a language model, and for its server."""

import contextlib
import http.server
import json
import re
import threading

KEY = "sk-a-key-for-tests"


def obliging(prompt):
    """It types a clue where it may, and otherwise takes the first move on offer."""
    if "Where on it does this clue lie?" in prompt:
        return "It is high.\n80"
    if "'say TEXT'" in prompt:
        return "say Zeppelin\nPRIVATE: the target is near it."
    if "Reply 'dial P'" in prompt:
        return "PRIVATE: I wonder.\n**Dial 60:** as I see it"
    if "Heckle." in prompt:
        return "Heckle stay."
    if "Reply 'left'" in prompt:
        return "left"
    first = re.search(r"^(.+?) = ", prompt, re.MULTILINE)
    return first[1] if first else "yes"


def completion(content, finish_reason="stop", **more):
    """A status and a body, for `serving`."""
    return 200, json.dumps({"choices": [{"message": {"content": content}, "finish_reason": finish_reason}]} | more)


class Recorder:
    def __init__(self, reply=obliging):
        self.reply, self.prompts = reply, []

    def __call__(self, prompt):
        self.prompts.append(prompt)
        return self.reply(prompt)


@contextlib.contextmanager
def serving(monkeypatch, answer=obliging):
    """`answer(prompt)` gives a reply, or a status and a body. It yields the requests, each with its key."""
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append(request | {"key": self.headers["Authorization"], "path": self.path})
            given = answer(request["messages"][-1]["content"])
            usage = {"prompt_tokens": 11, "completion_tokens": 3}
            status, body = given if isinstance(given, tuple) else completion(given, usage=usage)
            with contextlib.suppress(ConnectionError):  # the client has stopped waiting
                self.send_response(status)
                self.send_header("Retry-After-Ms", "1")
                self.end_headers()
                self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield requests
        finally:
            server.shutdown()
