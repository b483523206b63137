package dev.footfall.file;

/** A cell of a JSON Lines file that is not a string, as the file has it. */
record JsonText(String text) {
  boolean isNumber() {
    return text.charAt(0) == '-' || Character.isDigit(text.charAt(0));
  }

  boolean isBoolean() {
    return text.equals("true") || text.equals("false");
  }

  @Override
  public String toString() {
    return text;
  }
}
