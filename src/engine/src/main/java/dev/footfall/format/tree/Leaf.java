package dev.footfall.format.tree;

/** A value in a tree that is not a SQL value. Its {@code toString} is its text. */
public sealed interface Leaf {
  /** A JSON number, as it was written. */
  record Digits(String text) implements Leaf {
    @Override
    public String toString() {
      return text;
    }
  }

  /** A JSON value that is only to be printed again. */
  record Verbatim(String text) implements Leaf {
    @Override
    public String toString() {
      return text;
    }
  }

  /** A Protobuf enum value. It is its number in an integer column, and otherwise its name. */
  record Symbol(String name, int number) implements Leaf {
    @Override
    public String toString() {
      return name;
    }
  }

  /** A column's value and the text that it was parsed from, of which a writer takes what fits. */
  record Parsed(Object value, String text) implements Leaf {
    @Override
    public String toString() {
      return text;
    }
  }
}
