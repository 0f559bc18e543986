"""Draw the manual's two pictures again: run `python scripts/draw_pictures.py` from the project's root."""

from PIL import Image

import agents
import noria_env
import wavelength_env

for env, moves in (
    (noria_env.env(render_mode="rgb_array"), 480),
    (wavelength_env.env(num_players=8, render_mode="rgb_array"), 52),
):
    env.reset(seed=2)
    player = agents.load("heuristic", env.game)
    for move in range(moves):
        env.step(player.act(env.game_state.view(seed=move))[0])
    Image.fromarray(env.render()).quantize(256, kmeans=1).save(f"docs/images/{env.game.name}.png", optimize=True)
