//! The arena's protocol as Rust types. Implement `Bot`, and give it to `run`.
#![allow(dead_code)] // a bot need not read every field

mod protocol;

pub use protocol::run;
use std::{fmt::Debug, str::FromStr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Suit {
    Clubs,
    Diamonds,
    Hearts,
    Spades,
}

/// The ranks 2 to 10 are those numbers.
pub type Rank = u8;
pub const ACE: Rank = 1;
pub const JACK: Rank = 11;
pub const QUEEN: Rank = 12;
pub const KING: Rank = 13;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Card {
    pub rank: Rank,
    pub suit: Suit,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Move {
    Draw,
    Take,
    Pass,
    End,
    Catch,
    Ignore,
    Play { card: Card, wish: Option<Suit> },
    Meld(Vec<Card>),
    /// `meld` is the index in `View::melds`.
    LayOff { card: Card, meld: usize },
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Rules {
    pub players: usize,
    pub decks: usize,
    pub hand_size: usize,
    pub draw_two_rank: Option<Rank>,
    pub wish_rank: Option<Rank>,
    pub reverse_rank: Option<Rank>,
    pub skip_rank: Option<Rank>,
}

#[derive(Clone, Debug, Default)]
pub struct View {
    pub rules: Rules,
    pub seat: usize,
    pub hand: Vec<Card>,
    /// The last card is on top.
    pub discard: Vec<Card>,
    pub melds: Vec<Vec<Card>>,
    pub legal_moves: Vec<Move>,
    pub hand_sizes: Vec<usize>,
    /// The seats that went out, in order.
    pub finished: Vec<usize>,
    pub stock_size: usize,
    pub turn: usize,
    pub direction: i32,
    pub pending_draw: usize,
    pub idle_turns: usize,
    pub turns: usize,
    /// Then the legal moves are `Catch` and `Ignore`.
    pub asked_to_catch: bool,
    pub wish: Option<Suit>,
    pub skip: bool,
    pub maumau_done: bool,
    pub romme_done: bool,
    pub milliseconds_left: u32,
}

pub trait Bot {
    /// Return one of `view.legal_moves`. A turn can ask twice. The kit calls "Rau" for you.
    fn choose(&mut self, view: &View) -> Move;
    /// The view has only the rules, your seat and hand, and the discard pile. Seed your random
    /// numbers here, so that a game can be played again.
    fn on_game_start(&mut self, _view: &View, _seed: u32) {}
    /// Text such as "Took 1 9H".
    fn on_event(&mut self, _event: &str) {}
    fn on_game_end(&mut self, _seat: usize, _places: &[usize]) {}
}

/// A parameter, which `raurau tune` searches and `shark:jack=5` sets. Declare it before `run`, as in
/// `let jack = kit::param("jack", 2.0, 0.0, 10.0);`. With integers it stays whole.
pub fn param<T: Debug + FromStr>(name: &str, default: T, low: T, high: T) -> T {
    println!("\n{{\"param\":\"{name}\",\"default\":{default:?},\"low\":{low:?},\"high\":{high:?}}}");
    protocol::read_param()
}

/// Attach a note to the move that you are choosing. Only you see it, in the replay.
pub fn note(text: &str) {
    protocol::reply("note", text);
}
