// Counts the primes below ten million with a sieve. Try it with --stats, or --dump=asm --filter=sieve.
function sieve(limit) {
  const composite = new Uint8Array(limit);
  let count = 0;
  for (let n = 2; n < limit; n++) {
    if (composite[n]) continue;
    count++;
    for (let multiple = 2 * n; multiple < limit; multiple += n) composite[multiple] = 1;
  }
  return count;
}

console.log(sieve(10_000_000), "primes");
