"""Visitors' games on the site: who may play them, and how many are kept."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import update

from raurau import Game
from raurau_platform.matches.models import Match
from raurau_platform.matches.recordings import load_game
from raurau_platform.practice import games
from raurau_platform.practice.models import PracticeGame
from raurau_platform.storage.columns import now
from support.practice import play_out

FORM = {"level": "medium", "opponents": 3}


def deal(client):
    return client.post("/play", data=FORM).location


def state_of(client, path):
    return json.loads(re.search("data-state='(.*?)'", client.get(path).text)[1])


def send(client, path, move, version=0):
    return client.post(f"{path}/moves", json={"move": move, "version": version, "call": True})


def stored(arena, path):
    return arena.get(PracticeGame, path.rpartition("/")[2])


def age_all(arena, age):
    with arena.write() as session:
        session.execute(update(PracticeGame).values(played_at=now() - age))


def test_the_browser_is_sent_no_hidden_card_and_no_seed(arena):
    client = arena.client()
    path = deal(client)
    page, answer = client.get(path).text, send(client, path, "draw")
    game = stored(arena, path)
    assert game.seed.hex() not in page + answer.text

    played = Game.from_position(game.position, game.seed)
    seen = set()
    for move, call in [*game.moves, (None, None)]:
        view = played.view(0)
        seen.update(str(card) for pile in (view.hand, view.discard, *view.melds) for card in pile)
        if move:
            played.apply(move, call)
    # A meld that is complete at once is shown without ever lying on the table.
    seen.update(word for move, _ in game.moves for word in move.split())
    sent = json.dumps(answer.json, ensure_ascii=False).translate(str.maketrans("♣♦♥♠", "CDHS"))
    cards = set(re.findall(r"\b(?:10|[2-9AJQK])[CDHS]\b", sent))
    assert set(game.position["hands"][0]) <= cards <= seen


def test_a_game_survives_a_reload_and_is_offered_again(arena):
    client = arena.client()
    path = deal(client)
    answer = send(client, path, "draw").json
    reloaded = state_of(client, path)
    assert reloaded["log"] == answer["log"]
    assert reloaded["moments"][0]["scene"] == answer["moments"][-1]["scene"]
    assert path in client.get("/play").text


def test_the_cookie_outlasts_the_browser(arena):
    assert "Expires=" in arena.client().post("/play", data=FORM).headers["Set-Cookie"]


def test_a_move_that_is_sent_twice_is_made_once_and_answered_alike(arena):
    client, other_tab = arena.client(), arena.client()
    path = deal(client)
    cookie = client.get_cookie(arena.app.config["SESSION_COOKIE_NAME"])
    other_tab.set_cookie(cookie.key, cookie.value)
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda tab: send(tab, path, "draw").json, (client, other_tab)))
    assert answers[0] == answers[1] and "refusal" not in answers[0]
    assert "another tab" in send(other_tab, path, "take").json["refusal"]
    assert stored(arena, path).version == 1


@pytest.mark.parametrize("move", ["end", "catch", "fly", "", "play \0", "x" * 5000])
def test_a_bad_move_is_explained_and_changes_nothing(arena, move):
    client = arena.client()
    path = deal(client)
    assert 10 < len(send(client, path, move).json["refusal"]) < 200
    assert stored(arena, path).moves == []


def test_bad_requests_are_refused(arena):
    client = arena.client()
    for form in ({}, {**FORM, "opponents": 4}, {**FORM, "level": "random"}):
        assert client.post("/play", data=form).status_code == 400
    path = deal(client)
    for body in ([], {"move": "draw"}, {"move": 1, "version": 0, "call": True}):
        assert client.post(f"{path}/moves", json=body).status_code == 400
    arena.app.config["WTF_CSRF_ENABLED"] = True
    assert send(client, path, "draw").status_code == 400
    assert client.post("/play", data=FORM).status_code == 400


def test_a_game_belongs_to_the_browser_that_started_it(arena):
    path, stranger = deal(arena.client()), arena.client()
    assert stranger.get(path).status_code == 404
    assert send(stranger, path, "draw").status_code == 404


def test_a_visitor_keeps_only_their_latest_games(arena):
    others, client = deal(arena.client()), arena.client()
    oldest, *latest = [deal(client) for _ in range(games.GAMES_PER_VISITOR + 1)]
    assert stored(arena, oldest) is None
    assert all(stored(arena, path) for path in (others, *latest))
    age_all(arena, games.KEPT_FOR)
    deal(client)
    assert stored(arena, others) is None


def test_a_finished_game_can_be_watched_by_anyone_and_outlasts_newer_ones(arena):
    owner, stranger = arena.client(), arena.client()
    path = deal(owner)
    for part in ("", "/review", "/review/frames", "/review/chart"):
        assert stranger.get(path + part).status_code == 404
    play_out(arena, path.rpartition("/")[2])
    age_all(arena, games.KEPT_FOR)
    for _ in range(games.GAMES_PER_VISITOR + 1):
        deal(owner)
    assert stranger.get(path).location == f"{path}/review"
    assert "Your game" in owner.get(f"{path}/review").text
    assert "Your game" not in stranger.get(f"{path}/review").text
    assert stranger.get(f"{path}/review/frames").json == owner.get(f"{path}/review/frames").json
    move = {"move": "draw", "version": 0, "call": True}
    assert stranger.post(f"{path}/moves", json=move).status_code == 404


@pytest.mark.parametrize("limit", ["FINISHED_PER_VISITOR", "FINISHED_IN_ALL", "age"])
def test_finished_games_have_limits_of_their_own(arena, monkeypatch, limit):
    client = arena.client()
    older = deal(client)
    play_out(arena, older.rpartition("/")[2])
    if limit == "age":
        age_all(arena, games.FINISHED_KEPT_FOR)
    else:
        monkeypatch.setattr(games, limit, 1)
    newer = deal(client)
    play_out(arena, newer.rpartition("/")[2])
    deal(client)
    assert stored(arena, older) is None and stored(arena, newer)


def test_a_full_house_drops_idle_games_but_none_in_play(arena, monkeypatch):
    monkeypatch.setattr(games, "GAMES_IN_ALL", 1)
    first = deal(arena.client())
    assert arena.client().post("/play", data=FORM).status_code == 409
    age_all(arena, games.KEPT_WHEN_FULL + timedelta(seconds=1))
    assert stored(arena, deal(arena.client()))
    assert stored(arena, first) is None


def test_taking_over_starts_from_the_replays_position(arena):
    match_id, client = arena.play("house:careful", "house:greedy"), arena.client()
    with arena.read() as session:
        _, record = load_game(session, session.get(Match, match_id), 2)
    game = list(record.steps())[3].game
    form = {"match": match_id, "game": 2, "move": 4, "seat": game.to_move}
    path = client.post("/play/take-over", data=form).location
    assert stored(arena, path).position == game.position()
    offered = [move["move"] for move in state_of(client, path)["moves"]]
    assert offered == [str(move) for move in game.legal_moves()]
    for bad in ({"move": len(record.moves)}, {"move": -1}, {"move": 10**30}, {"seat": 2}):
        assert client.post("/play/take-over", data=form | bad).status_code == 400
