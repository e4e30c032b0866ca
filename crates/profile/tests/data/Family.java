// The source of family.jar (javac --release 8) and family.dex (D8).
package family;

class Elder {
    int greet(Object other) { return other.hashCode(); }
}

// The constructor is stripped from family.dex, which leaves a class with no field and no method.
class Parent extends Elder {}

class Child extends Parent {
    int visit() { return greet(this); }
}
