"""The routes, as a page calls them."""

from starlette.testclient import TestClient

from experiments.playing.web.app import make_app
from experiments.playing.web.lobby import Lobby

SEED = 2**64 - 3


def client_of(*players, games=(), **options):
    return TestClient(make_app(Lobby(players, options, games)), base_url="http://127.0.0.1:8000/api/")


def answer(client, path, body=None):
    """To a review's question, once any wait is over."""
    while True:
        reply = (client.post(path, json=body) if body else client.get(path)).json()
        if "waited" not in reply:
            return reply


class Screen:
    def __init__(self, client, mode, *players):
        request = {"mode": mode, "seats": [{"player": player} for player in players], "seed": str(SEED)}
        self.client, self.path = client, f"tables/{client.post('tables', json=request).json()['key']}"
        self.view = client.get(self.path).json()

    def send(self, verb, **body):
        """It sits out any wait."""
        response = self.post(verb, **body)
        while response.is_success and self.view["waited"] is not None:
            response = self.post("wait")
        return response

    def post(self, verb, **body):
        page = {"version": self.view["version"], "screen": self.view["screen"]}
        response = self.client.post(f"{self.path}/{verb}", json=page | body)
        if response.is_success:
            self.view = response.json()
        return response

    def play(self, *moves):
        for move in moves:
            assert self.send("move", move=move).is_success
