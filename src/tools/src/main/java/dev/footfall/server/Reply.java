package dev.footfall.server;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.footfall.FootfallException;
import java.io.IOException;
import java.io.Writer;
import java.util.Collections;
import java.util.Iterator;
import java.util.stream.Stream;

/** The body of a route's response, or the work that gives it. */
sealed interface Reply {
  String JSON = "application/json";
  String JSON_LINES = "application/x-ndjson";

  /** Work that blocks, and gives the reply. It is run once its lane has room for it. */
  record Deferred(Demand demand, Route.Action action) implements Reply {}

  /** A body that is complete in memory before it is sent. */
  record Buffered(String type, String body) implements Reply {}

  /** Like {@link Buffered}, for a body that was written straight to bytes. */
  @SuppressWarnings("ArrayRecordComponent")
  record Encoded(String type, byte[] body) implements Reply {}

  /**
   * A body of JSON Lines, which are sent as they are produced. {@code source} is closed afterwards.
   */
  record Lines(Iterator<String> rest, Stream<String> source) implements Reply {
    /**
     * Writes the lines. If producing a line fails, it writes a last line with the error and then
     * throws. The error line is needed because the status 200 has already been sent, and a proxy or
     * HTTP/1.0 may hide that the connection broke.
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

  /**
   * Returns a streamed reply. It reads the first line at once, so that an immediate failure can
   * still be answered with an error status.
   */
  static Reply lines(Stream<String> lines) {
    try {
      Iterator<String> rest = lines.iterator();
      return new Lines(rest.hasNext() ? rest : Collections.emptyIterator(), lines);
    } catch (RuntimeException e) {
      lines.close();
      throw e;
    }
  }

  static Buffered json(Object body) {
    return new Buffered(JSON, body + "\n");
  }
}
