mod boxes;
mod separation;
