mod bernstein;
mod integers;
mod orientation;
mod roots;
mod running_bounds;
