// Calls an exported C library from another language. Every call takes and returns plain types.
//
//     tictac export connect4-td --format c --name my --to bot
//     cc -O2 -c bot/my_bot.c
//     rustc examples/call_bot.rs -C link-arg=my_bot.o -C link-arg=-lm -C link-arg=-lc
//     ./call_bot "d6 d5"
use std::ffi::{c_char, c_int, c_void, CStr, CString};

extern "C" {
    fn my_bot_new(seed: u64) -> *mut c_void;
    fn my_bot_free(bot: *mut c_void);
    fn my_bot_error(bot: *mut c_void) -> *const c_char;
    fn my_bot_set_position(bot: *mut c_void, text: *const c_char) -> c_int;
    fn my_bot_choose(bot: *mut c_void, ms: f64, nodes: c_int, depth: c_int, level: c_int) -> c_int;
    fn my_bot_move_name(bot: *mut c_void, number: c_int) -> *const c_char;
}

fn main() {
    let position = CString::new(std::env::args().nth(1).unwrap_or("start".into())).unwrap();
    unsafe {
        let bot = my_bot_new(1);
        let mut answer = my_bot_set_position(bot, position.as_ptr());
        if answer == 0 {
            answer = my_bot_choose(bot, 0.0, 10_000, 0, 0);
        }
        let text = if answer < 0 { my_bot_error(bot) } else { my_bot_move_name(bot, answer) };
        println!("{}", CStr::from_ptr(text).to_string_lossy());
        my_bot_free(bot);
    }
}
