package dev.footfall.server;

import java.util.stream.Stream;

/** What a route answers. */
sealed interface Reply {
  String JSON = "application/json";

  /** A body that is known at once. */
  record Whole(String type, String body) implements Reply {}

  /** JSON Lines, sent as they come. The stream is closed afterwards. */
  record Lines(Stream<String> lines) implements Reply {}

  static Reply json(Object body) {
    return new Whole(JSON, body + "\n");
  }
}
