// The rules, and a whole game of the computer against itself.
import "billiards" as billiards;
yes dynamic;
let game = billiards::game(billiards::table());
let start = snapshot();
let missed = billiards::play(game, #{ direction: [-1, 0, 0], speed: 0.3 });
assert(missed.in_hand && missed.player == 1 && missed.message.contains("no ball was struck"));

fn pot(game, number) {
    game.table.balls[0].position = [0, game.table.radius, 0.2];
    game.table.balls[number].position = [0, game.table.radius, 0.5];
    billiards::play(game + #{ shots: 1 }, #{ direction: [0, 0, 1], speed: 1.5, follow: -0.3 })
}
restore(start);
let after = pot(game, 11);
assert(after.groups == ["stripes", "solids"] && after.player == 0 && !exists(game.table.balls[11]));
after = pot(after, 2);
assert(after.in_hand && after.player == 1 && after.message.contains("wrong ball"));
assert(pot(after + #{ in_hand: false }, 8).winner == 0);

restore(start);
while game.winner == () && game.shots < 80 { game = billiards::play(game, billiards::think(game)); }
assert(game.winner != () && billiards::targets(game + #{ player: game.winner }) == [8], game.message);
