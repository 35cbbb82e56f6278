// A planet around a star, with a small immutable vector class. The optimizer inlines its methods.
class Vector {
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }
  plus(other) {
    return new Vector(this.x + other.x, this.y + other.y);
  }
  times(factor) {
    return new Vector(this.x * factor, this.y * factor);
  }
  get length() {
    return Math.sqrt(this.x * this.x + this.y * this.y);
  }
}

function orbit(steps, dt) {
  let position = new Vector(1.5, 0.25), velocity = new Vector(-0.125, 0.75);
  for (let step = 0; step < steps; step++) {
    const distance = position.length;
    velocity = velocity.plus(position.times(-dt / (distance * distance * distance)));
    position = position.plus(velocity.times(dt));
  }
  return velocity.length ** 2 / 2 - 1 / position.length;
}

console.log("energy at the start:", orbit(0, 0).toFixed(4));
console.log("after 5,000,000 steps:", orbit(5_000_000, 0.00001).toFixed(4));
