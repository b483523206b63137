package dev.footfall.event;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a Kafka record other than its value. For a resent dead letter, they are those of the
 * original record.
 *
 * @param headers the producer's headers, without Footfall's own
 * @param timestamp epoch milliseconds, or -1 if there is none
 * @param place null if the record has not come from Kafka
 */
@SuppressWarnings("ArrayRecordComponent") // The bytes pass through to Kafka without a copy.
public record Envelope(
    byte @Nullable [] key, List<Header> headers, long timestamp, @Nullable Place place) {
  /** How the names of Footfall's own headers start. */
  public static final String OWN_HEADERS = "footfall.";

  public static final long NO_TIMESTAMP = -1;
  public static final Envelope NONE = new Envelope(null, List.of(), NO_TIMESTAMP, null);

  /** Where a record is in Kafka. Unlike a {@link Position}, it has the topic's own partition. */
  public record Place(String topic, int partition, long offset) {}

  /** One header. A record may have several with one name. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Header(String name, byte @Nullable [] value) {}

  /** Returns about how many bytes the key and the headers take. */
  public int size() {
    int size = key == null ? 0 : key.length;
    for (Header header : headers) {
      byte[] value = header.value();
      size += header.name().length() + (value == null ? 0 : value.length);
    }
    return size;
  }
}
