package dev.footfall.pipeline.fill;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.config.Settings;
import dev.footfall.feature.Branch;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.Feature;
import dev.footfall.feature.Measure;
import dev.footfall.feature.View;
import dev.footfall.pipeline.runtime.SamplePipeline;
import dev.footfall.pipeline.runtime.ViewClock;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.HistoryExtent;
import dev.footfall.store.meta.ParsingRules;
import dev.footfall.store.meta.SampleStreams;
import dev.footfall.store.meta.Segment;
import dev.footfall.store.meta.StoredStream;
import dev.footfall.store.meta.TableKey;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/**
 * Tests upgrades that follow one another before their fills have finished. Measures are named a, b
 * and c.
 */
class FillStateTest {
  private static final History TOPIC =
      History.empty(TableKey.first("main"))
          .with(SampleStreams.stream(1))
          .withSegments(
              List.of(new Segment(1, "topic-id", Map.of(), Map.of(), Segment.End.OPEN, 0)));

  @Test
  void aRestartReadsNothing() throws IOException {
    assertThat(next(next(FillState.NONE, 0, 1, "a"), 10, 1, "a").parts()).isEmpty();
  }

  @Test
  void eachMeasureKeepsTheOffsetsOfItsOwnUpgrade() throws IOException {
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
  void aLaterBackfillIsAddedOnceToTheMeasuresThatAreKept() throws IOException {
    History loaded =
        TOPIC.with(StoredStream.ofLayout1Load("shop", null, StoredStream.Load.ofLayout1(5, 0)));
    FillState added = next(next(FillState.NONE, 0, 1, "a"), loaded, 10, 1, "a", "b");
    assertThat(describe(added)).containsExactly("[a] below 10, added", "[b] below 10");
    assertThat(describe(next(added, loaded, 20, 1, "a", "b"))).isEqualTo(describe(added));
  }

  @Test
  void aFillOfFormat1ContinuesWithItsBackfill() throws IOException {
    String first =
        """
        {"version":1,"outline":{"pipeline":"main","topic":"shop","zone":"UTC","views":[],"definitions":""},
         "offsets":{"-1":9223372036854775807,"0":7},"clock":{"instant":1,"wall":2},"revisions":{},"parts":[]}""";
    String second =
        """
        {"version":1,"outline":null,"offsets":{"1":4},"clock":{"instant":1,"wall":2},"revisions":{},
         "parts":[{"kind":"events","measures":{"v":["a"]},"cut":{"-1":9223372036854775807,"0":3},"unseen":true,"range":{"start":"","stop":""}}]}""";
    FillState state = FillState.read(List.of(first.getBytes(UTF_8), second.getBytes(UTF_8)));
    Set<String> load = Set.of("layout 1 load: shop");
    assertThat(state.held(0))
        .isEqualTo(new HistoryExtent(load, "layout 1: shop", Map.of(0, 7L, 1, 4L)));
    assertThat(((FillSplit.Events) state.parts().get(0)).tables().get(0).extent())
        .isEqualTo(new HistoryExtent(load, "layout 1: shop", Map.of(0, 3L)));
  }

  @Test
  void aHistoryWithParsingRulesIsRestored() throws IOException {
    ParsingRules rules = ParsingRules.of(SamplePipeline.DEFINITIONS.onlyTable(), Settings.DEFAULTS);
    History history =
        TOPIC.withStreams(
            List.of(new StoredStream(1, "main", "shop", "topic-id", rules, Set.of(), null)));

    assertThat(
            FillState.read(List.of(next(FillState.NONE, history, 0, 1, "a").toBytes())).history(0))
        .isEqualTo(history);
  }

  @Test
  void aLaterFormatIsRefused() {
    assertThatThrownBy(
            () -> FillState.read(List.of("{\"version\":3,\"other\":[]}".getBytes(UTF_8))))
        .hasMessageContaining("a later Footfall");
  }

  private static FillState next(FillState state, long offset, long revision, String... measures)
      throws IOException {
    return next(state, TOPIC, offset, revision, measures);
  }

  /** Saves the state at an offset, and restores it under these measures. */
  private static FillState next(
      FillState state, History history, long offset, long revision, String... measures)
      throws IOException {
    Map<Integer, Long> offsets = Map.of(0, offset);
    byte[] saved =
        new FillState(
                2,
                state.manifest(),
                state.sources(),
                Map.of(0, offsets),
                state.clock(),
                state.revisions(),
                state.parts(),
                state.joins())
            .toBytes();
    Definitions definitions = withMeasures(List.of(measures));
    return state.manifest() == null
        ? new FillState(
            2,
            definitions.manifest(),
            Map.of(0, new FillState.Source(history, 0, 0)),
            Map.of(),
            state.clock(),
            Map.of("v", revision),
            List.of(),
            Set.of())
        : new FillPlanner(definitions, FillState.read(List.of(saved)), 1)
            .plan(
                List.of(new FillPlanner.Start(history, offsets, 0)),
                Map.of("v", revision),
                ViewClock.Anchor.NONE);
  }

  /** Returns a view with a feature, a measure and a term of each name. */
  private static Definitions withMeasures(List<String> names) {
    View sample = SamplePipeline.DEFINITIONS.view("v");
    List<Measure> measures = new ArrayList<>();
    List<Feature> features = new ArrayList<>();
    Map<Integer, Branch.Term> terms = new HashMap<>();
    for (String name : names) {
      int index = measures.size();
      measures.add(sample.measures().get(0));
      features.add(new Feature(name, sample.features().get(0).value(), List.of(index), name, name));
      terms.put(index, new Branch.Term(List.of(), null, name));
    }
    Branch branch = new Branch("e", List.of(), List.of(), null, terms);
    View view = new View("v", List.of(), sample.clauses(), List.of(branch), measures, features);
    return Definitions.of("main", SamplePipeline.DEFINITIONS.onlyTable(), List.of(view));
  }

  private static String describe(FillSplit.TablePart part) {
    return new TreeSet<>(part.terms().get("v"))
        + " below "
        + part.extent().below().get(0)
        + (part.adds() ? ", added" : "");
  }

  private static List<String> describe(FillState state) {
    return state.parts().stream()
        .map(
            part ->
                part instanceof FillSplit.Events events
                    ? describe(events.tables().get(0))
                    : "rows of " + ((FillSplit.Rows) part).view())
        .toList();
  }
}
