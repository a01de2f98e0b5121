"""A new user's way from sign-up to a game log. It runs where the published port can be reached."""

import re
import sys
import time

import requests

url, example = sys.argv[1:]
site = requests.Session()


def submit(path, fields, **files):
    token = re.search(r'name="csrf_token"[^>]*value="([^"]+)"', site.get(url + path).text)[1]
    response = site.post(url + path, data={"csrf_token": token, **fields}, files=files)
    assert response.ok and not response.url.endswith(path), response.text


def api(path):
    return site.get(f"{url}/api/v1{path}").json()


def ranked():
    return [e for e in api("/ladders/duel/leaderboard")["entries"] if e["owner"] == "ada"]


submit("/sign-up", {"name": "ada", "password": "correct horse"})
submit("/upload", {"name": "first"}, file=("first_bot.py", example))
# House bots' matches are queued first, and on a busy machine each takes a minute.
deadline = time.monotonic() + 600
while not ranked():
    assert time.monotonic() < deadline, (api("/me"), api("/status"))
    time.sleep(0.5)

[entry] = ranked()
assert entry["low"] < entry["elo"] < entry["high"] and entry["games"] >= 100
assert api(f"/versions/{entry['version_id']}")["status"] == "active"
match = api(f"/matches?status=finished&ladder=duel&bot_id={entry['bot_id']}")["matches"][0]
assert [player["forfeits"] for player in match["players"]] == [0, 0]
log = site.get(f"{url}/matches/{match['id']}/games/1").text
assert "ada/first v1" in log and " plays " in log and "Places: 1." in log
slots = [slot for slot in api("/status")["slots"] if slot["lane"] != "spare"]
assert [slot["sandbox"] for slot in slots] == ["docker"] * 6, slots
print("ranked")
