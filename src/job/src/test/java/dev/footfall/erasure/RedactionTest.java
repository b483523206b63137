package dev.footfall.erasure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.event.Event;
import dev.footfall.event.Position;
import dev.footfall.event.SentValue;
import dev.footfall.schema.Column;
import dev.footfall.schema.UserField;
import dev.footfall.store.meta.Erasure;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.EventSchema;
import dev.footfall.value.ValueType;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** In these tests, buyer 7 has been erased, and the events are stored under a seller. */
class RedactionTest {
  private static final long ERASED_AT = 1_000;
  private static final EventSchema SCHEMA =
      new EventSchema(
          "sales",
          List.of(
              new Column("who", ValueType.INT),
              new Column("amount", ValueType.INT),
              new Column(
                  "deal",
                  ValueType.row(List.of("buyer", "units"), List.of(ValueType.INT, ValueType.INT)))),
          List.of("Buyer", "amount", "deal"),
          true);

  @Test
  void removesTheIdFromItsColumnAndSentTextButKeepsEqualValuesInOtherColumns() {
    Event event =
        sale(Map.of("who", 7, "amount", 7), Map.of("who", new SentValue("007", false)), null);

    Event after = redaction("buyer").apply(event, 0).orElseThrow().event();

    assertThat(after.values()).isEqualTo(Map.of("amount", 7));
    assertThat(after.sent()).isEmpty();
  }

  @Test
  void removesTheIdFromInsideARow() {
    Event event =
        sale(
            Map.of("deal", List.of(7, 7)),
            Map.of("deal", new SentValue("{\"buyer\":7,\"units\":7}", true)),
            null);

    Event after = redaction("deal.buyer").apply(event, 0).orElseThrow().event();

    assertThat(after.values()).containsEntry("deal", Arrays.asList(null, 7));
    assertThat(after.sent())
        .containsEntry("deal", new SentValue("{\"buyer\":null,\"units\":7}", true));
  }

  @Test
  void removesTheIdFromUndeclaredFieldsAndKeepsOtherNumbersAsWritten() {
    Event event = sale(Map.of(), Map.of(), "{\"by\":{\"id\":\"007\",\"age\":7},\"tax\":1.50e0}");

    assertThat(redaction("by.id").apply(event, 0).orElseThrow().event().undeclared())
        .isEqualTo("{\"by\":{\"id\":null,\"age\":7},\"tax\":1.50e0}");
  }

  @Test
  void leavesOtherBuyersAndLaterEvents() {
    assertThat(redaction("buyer").apply(sale(Map.of("who", 70), Map.of(), null), 0)).isEmpty();
    assertThat(redaction("buyer").apply(sale(Map.of("who", 7), Map.of(), null), ERASED_AT))
        .isEmpty();
  }

  private static Redaction redaction(String source) {
    Erasure erasure =
        new Erasure(
            Set.of(Erasures.hash("7")),
            ERASED_AT,
            Set.of(),
            Set.of(new UserField("sales", source, true)));
    return new Redaction(Erasures.NONE.with(List.of(erasure), 1, 0, Set.of()), SCHEMA, Set.of());
  }

  private static Event sale(
      Map<String, Object> values, Map<String, SentValue> sent, String undeclared) {
    return new Event(
        "north", "buy", 0, null, values, sent, undeclared, new Position(0, 0), 0, 0, false);
  }
}
