package dev.footfall.store.event;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.event.Event;
import dev.footfall.event.Position;
import dev.footfall.store.meta.EventSchema;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SameContentTest {
  private static final EventSchema SCHEMA = new EventSchema("t", List.of(), List.of(), true);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      5 | "5" | true
      5 | "6" | false
      1234567890123456789 | "1234567890123456788" | false
      1.5 | "1.50" | true
      true | "TRUE" | true
      "a" | "A" | false
      "2024-03-09T16:00:00Z" | 1710000000000 | true
      "2024-03-09T16:00:00Z" | "2024-03-09T16:00:01Z" | false
      """)
  void aTypedFieldMatchesItsTextInAFile(String typed, String inFile, boolean same) {
    StoredEvent loaded = new StoredEvent(event(inFile), SCHEMA, 1, new byte[0]);

    assertThat(SameContent.mayBeExportOf(event(typed), SCHEMA, loaded)).isEqualTo(same);
  }

  private static Event event(String value) {
    return new Event(
        "ann", "buy", 0, null, Map.of(), "{\"x\":" + value + "}", new Position(0, 0), 0);
  }
}
