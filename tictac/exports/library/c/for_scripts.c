// What a site's scripts need of rules in C, beyond the header. web/site/own/bot.js calls it.

#define FOR_SCRIPTS __attribute__((visibility("default")))

FOR_SCRIPTS void *tictac_bot_allocate(size_t size) { return malloc(size); }

FOR_SCRIPTS void tictac_bot_seed(tictac_bot *bot, uint32_t seed) { bot->seed = split_mix(seed); }

// A script keeps a position as the bytes of its spot. It writes them back here, and then returns.
FOR_SCRIPTS Spot *tictac_bot_spot(tictac_bot *bot) { return &bot->now->spot; }
FOR_SCRIPTS size_t tictac_bot_spot_size(tictac_bot *bot) { return sizeof(Spot); }
FOR_SCRIPTS int tictac_bot_return_to_spot(tictac_bot *bot) {
    return worded(bot, list_in_order(bot, bot->now));
}

FOR_SCRIPTS int tictac_bot_is_cut_off(tictac_bot *bot) { return bot->now->spot.end == CUT_OFF; }

FOR_SCRIPTS Text *tictac_bot_cells(tictac_bot *bot) {
    write_cells(&bot->player, &bot->now->spot);
    return bot->player.cells;
}

// As in core/looks.py, the first moves may be the cells, unless the rules say otherwise.
FOR_SCRIPTS int tictac_bot_move_cells(tictac_bot *bot, int move, int *cells) {
    if (bot->now->spot.is_roll) return 0;
    if (rules.move_cells) return rules.move_cells(&bot->now->spot.state, move, cells);
    *cells = move;
    return move < TICTAC_BOT_CELL_MOVES;
}

FOR_SCRIPTS const char *tictac_bot_caption(tictac_bot *bot) {
    memset(bot->name, 0, sizeof bot->name);
    if (rules.caption) rules.caption(&bot->now->spot.state, bot->name);
    return bot->name;
}

// What a seat can expect after a move, by the last search.
FOR_SCRIPTS double tictac_bot_expected(tictac_bot *bot, int move, int seat) {
    const TreeNode *root = bot->player.host.nodes, *child = root + root->first;
    while (child->move != move) child++;
    return (root->is_solved ? root : child)->values[seat];
}
