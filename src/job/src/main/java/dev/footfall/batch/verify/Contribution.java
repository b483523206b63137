package dev.footfall.batch.verify;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.AggregateInput;

/**
 * The evidence that an event, or a version of a keyed table's row, gives about a view's row.
 *
 * @param since the event's time or the version time
 * @param until the version time of the version's successor, or else {@link Long#MAX_VALUE}
 */
record Contribution(AggregateInput input, boolean ofRow, long since, long until) {
  static Contribution ofEvent(AggregateInput input) {
    return new Contribution(input, false, input.time(), Long.MAX_VALUE);
  }

  static Contribution read(String key, byte[] bytes) {
    ByteReader in = ByteReader.of(bytes);
    AggregateInput input = AggregateInput.read(key, in);
    return in.hasMore()
        ? new Contribution(input, true, in.readOrdered(), in.readOrdered())
        : ofEvent(input);
  }

  byte[] bytes() {
    ByteWriter out = new ByteWriter();
    input.write(out);
    return (ofRow ? out.writeOrdered(since).writeOrdered(until) : out).toArray();
  }
}
