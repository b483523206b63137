package dev.footfall.pipeline.intake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.feature.Outline;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Upgrades that follow one another before their history is read. A measure is named by a letter.
 */
class FillStateTest {
  @Test
  void aRestartReadsNothing() throws IOException {
    assertThat(next(next(FillState.NONE, 0, 1, "a"), 10, 1, "a").parts()).isEmpty();
  }

  @Test
  void eachMeasureKeepsTheCutOfItsOwnUpgrade() throws IOException {
    FillState second =
        next(next(next(FillState.NONE, 0, 1, "a"), 10, 2, "a", "b"), 25, 3, "a", "b", "c");

    assertThat(describe(second)).containsExactly("rows of v", "[b] below 10", "[c] below 25");
  }

  @Test
  void aMeasureThatIsDroppedAndComesBackIsFilledOnce() throws IOException {
    FillState added = next(next(FillState.NONE, 0, 1, "a"), 10, 2, "a", "b");

    assertThat(describe(next(next(added, 20, 3, "a"), 30, 4, "a", "b")))
        .containsExactly("rows of v", "[b] below 30");
  }

  @Test
  void aLaterFormatIsRefused() {
    assertThatThrownBy(
            () -> FillState.read(List.of("{\"version\":2,\"other\":[]}".getBytes(UTF_8))))
        .hasMessageContaining("a later Footfall");
  }

  /** Saves the state at an offset, and restores it under these measures. */
  private static FillState next(FillState state, long offset, long revision, String... measures)
      throws IOException {
    byte[] saved =
        new FillState(
                1,
                state.outline(),
                Map.of(0, offset),
                state.clock(),
                state.revisions(),
                state.parts())
            .toBytes();
    List<Outline.FeatureOutline> features =
        Stream.of(measures).map(it -> new Outline.FeatureOutline(it, it, List.of(it))).toList();
    Outline outline =
        new Outline(
            "main",
            "shop",
            "UTC",
            List.of(new Outline.ViewOutline("v", List.of(), features)),
            "",
            Map.of());
    return state.outline() == null
        ? new FillState(1, outline, Map.of(), state.clock(), Map.of("v", revision), List.of())
        : FillState.read(List.of(saved)).revised(outline, Map.of("v", revision), 1);
  }

  private static Stream<String> describe(FillState state) {
    return state.parts().stream()
        .map(
            part ->
                part instanceof FillPart.Events events
                    ? events.measures().get("v") + " below " + events.cut().get(0)
                    : "rows of " + ((FillPart.Rows) part).view());
  }
}
