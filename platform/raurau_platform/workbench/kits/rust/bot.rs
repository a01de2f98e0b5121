//! A bot for Rau Rau. It gives each legal move a worth, and makes the best one.
//! kit/mod.rs lists what it can see.

mod kit;

use kit::{Bot, Move, View};

struct MyBot;

impl Bot for MyBot {
    fn choose(&mut self, view: &View) -> Move {
        let best = view.legal_moves.iter().max_by_key(|each| worth(each, view));
        best.expect("there is always a legal move").clone()
    }
}

/// Ideas: stay in your longest suit (`view.hand`), or take `view.discard.last()` when it completes
/// a meld. `println!` and `kit::note` reach your log.
fn worth(each: &Move, view: &View) -> i32 {
    match each {
        Move::Meld(cards) => 10 * cards.len() as i32,
        Move::Play { card, .. } if Some(card.rank) == view.rules.wish_rank => 5, // keep Jacks
        Move::Play { .. } | Move::LayOff { .. } | Move::Catch => 10,
        Move::Draw => -10,
        Move::Take => -20,
        Move::Pass | Move::End | Move::Ignore => 0,
    }
}

fn main() {
    kit::run(MyBot);
}
