package dev.footfall.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.config.Settings;
import dev.footfall.feature.EventTable;
import dev.footfall.value.ValueType;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StoredEventsTest {
  private static final EventTable TABLE = Samples.events(ValueType.INT);

  @Test
  void aRecordThatIsStoredTwiceCountsOnce() {
    StoredEvents events = new StoredEvents(TABLE);
    EventSchema schema = EventSchema.of(TABLE, Settings.DEFAULTS);
    String noon = "2017-12-01T12:00:00Z";

    Stream<Boolean> counted =
        Stream.of(
                Samples.buy("1", noon, 42, 7),
                Samples.buy("1", noon, 41, 7),
                Samples.buy("1", noon, 42, 7),
                Samples.buy("2", noon, 42, 7))
            .map(event -> events.translate(new StoredEvent(event, schema)).isPresent());

    assertThat(counted).containsExactly(true, true, false, true);
  }
}
