import noria_env
from experiments.playing.history import changed_since, play_and_note, turns
from tabletop.display.scene import Scene
from tabletop.language.conversation import Said
from tests.noria_env.positions import position
from tests.records import random_record


def noted(state, *actions):
    scene = state.game.scene(state)
    return [play_and_note(scene, Said(action)) for action in actions]


def test_a_turn_is_summed_up_with_what_it_came_to():
    chambers = {"refinement": {"seated": 1, "waiting": 3}}
    state = position("s0=city m0=obsidian", ships={"obsidian": 3}, table={"chambers": chambers})
    history = noted(state, "use m0", "use s0", "invest refinement", "end turn", "end turn")
    assert [played.amounts for played in history] == [{"obsidian": 3}, {}, {"obsidian": -1, "points": 2}, {}, {}]
    assert turns(history) == [
        (0, "Round 1", 0, 4, "Climbed refinement to 1. +2 obsidian, +2 points"),
        (1, "Round 1", 4, 5, ""),
    ]
    assert changed_since(history, 2) == ["level 0 0", "level 0 4", "obsidian 0", "points 0"]
    assert changed_since(history, 0) == changed_since(history, None) == []


def test_every_part_that_changes_has_a_mark_in_the_picture_and_on_a_phone():
    record = random_record(noria_env.game(num_players=3))
    scene = record.last_scene()
    for drawn in (scene.picture(0), "".join(scene.panels(0))):
        assert [part for part in scene.parts() if f'data-mark="{part}"' not in drawn] == []


def test_any_position_of_a_record_is_a_few_moves_from_a_snapshot(monkeypatch):
    record, played, play = random_record(noria_env.game(), moves=200), [], Scene.play
    expected = [scene.state.to_dict() for scene in record.scenes()]
    record.scene_after(0).play(record.actions[0])  # which must not change the snapshot
    monkeypatch.setattr(Scene, "play", lambda *arguments: played.append(play(*arguments)))
    for move in (200, 0, 191, 64, 33):
        played.clear()
        assert record.scene_after(move).state.to_dict() == expected[move] and len(played) < 32
