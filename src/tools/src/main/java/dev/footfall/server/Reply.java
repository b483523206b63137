package dev.footfall.server;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.footfall.FootfallException;
import java.io.IOException;
import java.io.Writer;
import java.util.Collections;
import java.util.Iterator;
import java.util.stream.Stream;

/** What a route answers. */
sealed interface Reply {
  String JSON = "application/json";

  /** A body that is known at once. */
  record Whole(String type, String body) implements Reply {}

  /** JSON Lines, sent as they come. The stream is closed afterwards. */
  record Lines(Iterator<String> rest, Stream<String> source) implements Reply {
    /**
     * If the lines fail, this ends them with an error and then throws. The status has gone out as
     * 200 by then, and a proxy or HTTP/1.0 may hide that the connection broke.
     */
    void writeTo(Writer out) throws IOException {
      try (source) {
        while (rest.hasNext()) {
          out.append(rest.next()).append('\n');
        }
      } catch (RuntimeException failure) {
        String cause =
            failure instanceof FootfallException
                ? failure.getMessage()
                : "The server failed. Its log has the cause.";
        out.append(
                JsonNodeFactory.instance
                    .objectNode()
                    .put("error", "The answer is cut short. " + cause)
                    .toString())
            .append('\n')
            .flush();
        throw failure;
      }
    }
  }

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
