//! Checks 200 breaks on each table, and has the computer play 10 games: `cargo bench --bench billiards`.

const GAMES: &str = r#"
    import "billiards" as billiards;
    let open = [0, 0];
    let slowest = 0.0;
    for number in 0..10 {
        reset(); seed(number); yes dynamic;
        let game = billiards::game(billiards::table());
        while game.winner == () {
            assert(game.shots < 200, `game ${number} does not end`);
            let is_open = game.shots > 0 && billiards::proposals(game).some(|pot| pot.way[0] + pot.way[1] < 1);
            let start = timestamp();
            let shot = billiards::think(game);
            slowest = max(slowest, start.elapsed);
            let after = billiards::play(game, shot);
            if is_open { open[if after.player == game.player && !after.in_hand && after.winner != 1 - game.player { 0 } else { 1 }] += 1; }
            game = after;
        }
        print(`game ${number}: ${game.shots} shots`);
    }
    print(`potted ${open[0]} of ${open[0] + open[1]} open shots within a metre; thought for at most ${fixed(slowest, 2)} s`);
"#;

fn main() {
    let breaks = include_str!("../tests/scenes/worlds/breaks.rhai").replace(r#"param("breaks", 3)"#, "200");
    for code in [&breaks, GAMES] {
        simrun::Interpreter::new().eval(code).unwrap_or_else(|error| panic!("{error}"));
    }
}
