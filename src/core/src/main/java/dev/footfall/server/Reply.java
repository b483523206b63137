package dev.footfall.server;

import java.util.Collections;
import java.util.Iterator;
import java.util.stream.Stream;

/** What a route answers. */
sealed interface Reply {
  String JSON = "application/json";

  /** A body that is known at once. */
  record Whole(String type, String body) implements Reply {}

  /** JSON Lines, sent as they come. The stream is closed afterwards. */
  record Lines(Iterator<String> rest, Stream<String> source) implements Reply {}

  /** Reads the first line now, so that a failure to begin can still have its status. */
  static Reply lines(Stream<String> lines) {
    try {
      Iterator<String> rest = lines.iterator();
      return new Lines(rest.hasNext() ? rest : Collections.emptyIterator(), lines);
    } catch (RuntimeException e) {
      lines.close();
      throw e;
    }
  }

  static Reply json(Object body) {
    return new Whole(JSON, body + "\n");
  }
}
