//! Reads the arena's messages and writes the replies. They are flat JSON, with no escapes.

use super::{Bot, Card, Move, Rank, Rules, Suit, View};
use std::fmt::{self, Display};
use std::io::{stdin, BufRead};
use std::str::FromStr;

const RANKS: [&str; 13] = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"];
const SUITS: [(&str, Suit); 4] =
    [("C", Suit::Clubs), ("D", Suit::Diamonds), ("H", Suit::Hearts), ("S", Suit::Spades)];

fn number<T: FromStr>(text: &str) -> T {
    text.parse().ok().expect("a number")
}

fn rank(text: &str) -> Option<Rank> {
    RANKS.iter().position(|&name| name == text).map(|index| index as Rank + 1)
}

fn suit(text: &str) -> Option<Suit> {
    SUITS.iter().find(|(name, _)| *name == text).map(|&(_, suit)| suit)
}

fn card(text: &str) -> Card {
    let (first, last) = text.split_at(text.len() - 1);
    Card { rank: rank(first).expect("a rank"), suit: suit(last).expect("a suit") }
}

fn cards(text: &str) -> Vec<Card> {
    text.split(' ').map(card).collect()
}

fn legal_move(text: &str) -> Move {
    let (word, rest) = text.split_once(' ').unwrap_or((text, ""));
    let (first, second) = rest.split_once(' ').unwrap_or((rest, ""));
    match word {
        "play" => Move::Play { card: card(first), wish: suit(second) },
        "meld" => Move::Meld(cards(rest)),
        "layoff" => Move::LayOff { card: card(first), meld: number(second) },
        "draw" => Move::Draw,
        "take" => Move::Take,
        "pass" => Move::Pass,
        "end" => Move::End,
        "catch" => Move::Catch,
        _ => Move::Ignore,
    }
}

impl Display for Suit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(SUITS[*self as usize].0)
    }
}

impl Display for Card {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}", RANKS[self.rank as usize - 1], self.suit)
    }
}

impl Display for Move {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Move::Play { card, wish: Some(wish) } => write!(out, "play {card} {wish}"),
            Move::Play { card, wish: None } => write!(out, "play {card}"),
            Move::LayOff { card, meld } => write!(out, "layoff {card} {meld}"),
            Move::Meld(cards) => {
                out.write_str("meld")?;
                cards.iter().try_for_each(|card| write!(out, " {card}"))
            }
            word => out.write_str(&format!("{word:?}").to_ascii_lowercase()),
        }
    }
}

struct Message<'a>(&'a str);

impl<'a> Message<'a> {
    fn get(&self, key: &str) -> &'a str {
        let (_, rest) = self.0.split_once(&format!("\"{key}\":")).expect("a known key");
        match rest.strip_prefix('[') {
            Some(list) => list.split(']').next(),
            None => rest.split([',', '}']).next().map(|value| value.trim_matches('"')),
        }
        .expect("a value")
    }

    fn list<T>(&self, key: &str, read: impl Fn(&'a str) -> T) -> Vec<T> {
        self.get(key).split_terminator(',').map(|item| read(item.trim_matches('"'))).collect()
    }

    fn rules(&self) -> Rules {
        Rules {
            players: number(self.get("players")),
            decks: number(self.get("decks")),
            hand_size: number(self.get("hand_size")),
            draw_two_rank: rank(self.get("draw_two_rank")),
            wish_rank: rank(self.get("wish_rank")),
            reverse_rank: rank(self.get("reverse_rank")),
            skip_rank: rank(self.get("skip_rank")),
        }
    }

    fn own_cards(&self, rules: Rules) -> View {
        let (hand, discard) = (self.list("hand", card), self.list("discard", card));
        View { rules, seat: number(self.get("seat")), hand, discard, ..View::default() }
    }

    fn view(&self, rules: Rules) -> View {
        View {
            melds: self.list("melds", cards),
            legal_moves: self.list("legal_moves", legal_move),
            hand_sizes: self.list("hand_sizes", number),
            finished: self.list("finished", number),
            stock_size: number(self.get("stock_size")),
            turn: number(self.get("turn")),
            direction: number(self.get("direction")),
            pending_draw: number(self.get("pending_draw")),
            idle_turns: number(self.get("idle_turns")),
            turns: number(self.get("turns")),
            asked_to_catch: self.get("asking") != "null",
            wish: suit(self.get("wish")),
            skip: self.get("skip") == "true",
            maumau_done: self.get("maumau_done") == "true",
            romme_done: self.get("romme_done") == "true",
            milliseconds_left: number(self.get("milliseconds_left")),
            ..self.own_cards(rules)
        }
    }
}

/// On a line of its own, also after a print with no line end. Rust flushes at each line.
pub fn reply(key: &str, text: &str) {
    let text = text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
    print!("{}", format!("\n{{\"{key}\":\"{text}\"}}\n"));
}

pub fn read_param<T: FromStr>() -> T {
    let line = stdin().lock().lines().next().expect("an answer").expect("an answer");
    number(Message(&line).get("value"))
}

pub fn run(mut bot: impl Bot) {
    let mut dealt = View::default();
    for line in stdin().lock().lines() {
        let line = line.expect("a message");
        let message = Message(&line);
        match message.get("do") {
            "start" => {
                dealt = message.own_cards(message.rules());
                bot.on_game_start(&dealt, number(message.get("seed")));
            }
            "choose" => {
                message.list("events", str::trim).into_iter().for_each(|it| bot.on_event(it));
                reply("move", &bot.choose(&message.view(dealt.rules)).to_string());
            }
            "end" => {
                message.list("events", str::trim).into_iter().for_each(|it| bot.on_event(it));
                bot.on_game_end(dealt.seat, &message.list("places", number));
            }
            _ => {}
        }
    }
}
