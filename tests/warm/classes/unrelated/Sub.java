class Sub {}
