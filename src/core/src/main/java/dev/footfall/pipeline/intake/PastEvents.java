package dev.footfall.pipeline.intake;

import dev.footfall.config.Settings;
import dev.footfall.event.Event;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.Measure;
import dev.footfall.feature.View;
import dev.footfall.pipeline.PipelineSettings;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.pipeline.view.WindowInput;
import dev.footfall.store.CutOver;
import dev.footfall.store.EventSchema;
import dev.footfall.store.Revisions;
import dev.footfall.store.Store;
import dev.footfall.store.StoredEvent;
import dev.footfall.store.StoredEvents;
import dev.footfall.time.TimeWindow;
import dev.footfall.window.Contribution;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Turns one part's stored events into inputs for the measures that it fills, and records for
 * readers how much of each window those events cover.
 */
final class PastEvents {
  private final FillPart.Events part;
  private final Definitions definitions;
  private final Store store;
  private final StoredEvents stored;
  private final Admission admission;
  private final List<BitSet> places;

  /** No event of an earlier time need still be stored. */
  private final long lapsedBefore;

  private final IdentityHashMap<EventSchema, Long> newestBySchema = new IdentityHashMap<>();
  private final Map<List<String>, Revisions.Coverage> recorded = new HashMap<>();
  private final long limit;
  private final long rememberedSince;
  private final long backfillRememberedSince;
  private long oldest = Long.MAX_VALUE;
  private long newest = Long.MIN_VALUE;
  private long newestRefused = Long.MIN_VALUE;

  PastEvents(
      FillPart.Events part,
      Definitions definitions,
      Store store,
      Settings settings,
      long limit,
      ClassLoader userCode) {
    this.limit = limit;
    rememberedSince =
        replayedSince(part, definitions.events().topic(), settings)
            - settings.get(PipelineSettings.DUPLICATE_MEMORY).toMillis();
    backfillRememberedSince =
        store.catalog().cutOver(definitions.events().topic()).map(CutOver::instant).orElse(0L)
            - settings.get(PipelineSettings.DUPLICATE_MEMORY).toMillis();
    this.part = part;
    this.definitions = definitions;
    this.store = store;
    stored = new StoredEvents(definitions.events());
    admission = new Admission(definitions, settings, userCode);
    places = definitions.views().stream().map(part::places).toList();
    lapsedBefore = store.eventsLapsedBefore(definitions.pipeline());
  }

  List<UserInput> inputs(List<StoredEvent> page) {
    List<UserInput> inputs = new ArrayList<>();
    for (StoredEvent row : page) {
      Optional<Event> event = stored.translate(row).filter(it -> part.supplies(it.position()));
      if (event.isPresent()) {
        oldest = Math.min(oldest, event.get().time());
        newestBySchema.merge(row.schema(), event.get().time(), Math::max);
        project(event.get(), inputs);
      }
    }
    for (int i = 0; i < places.size(); i++) {
      View view = definitions.views().get(i);
      places.get(i).stream().forEach(place -> record(view, view.measures().get(place)));
    }
    return inputs;
  }

  /** The time of the newest event that has gone into a view. */
  long newest() {
    return newest;
  }

  /** A job that begins at the topic's oldest record meets copies that arrived as long ago. */
  private static long replayedSince(FillPart.Events part, String topic, Settings settings) {
    long now = System.currentTimeMillis();
    if (!part.unseen()) {
      return now;
    }
    try (Topics topics = new Topics(settings)) {
      boolean fromOldest =
          topics.earliestOffsets(topic).entrySet().stream()
              .allMatch(first -> part.cut().getOrDefault(first.getKey(), 0L) <= first.getValue());
      return fromOldest ? Math.min(now, topics.oldestTime(topic)) : now;
    }
  }

  private void project(Event event, List<UserInput> inputs) {
    if (event.time() >= limit) {
      return;
    }
    List<UserInput.ForView> parts = forViews(event);
    String id = event.id();
    if (part.unseen() && id != null) {
      inputs.add(
          new UserInput.Unseen(
              event.user(),
              id,
              event.arrival()
                  >= (event.position().partition() == CutOver.PARTITION
                      ? backfillRememberedSince
                      : rememberedSince),
              parts));
    } else {
      inputs.addAll(parts);
    }
  }

  private List<UserInput.ForView> forViews(Event event) {
    List<UserInput.ForView> inputs = new ArrayList<>();
    if (admission.admit(event) instanceof Admission.Passed passed) {
      newest = Math.max(newest, event.time());
      for (int view = 0; view < places.size(); view++) {
        Contribution contribution = passed.contributions()[view];
        if (contribution != null && !places.get(view).isEmpty()) {
          inputs.add(
              new UserInput.ForView(
                  passed.row().user(), view, new WindowInput.Past(contribution, places.get(view))));
        }
      }
    } else {
      newestRefused = Math.max(newestRefused, event.time());
    }
    return inputs;
  }

  private void record(View view, Measure measure) {
    Revisions.Coverage coverage = coverage(view, measure);
    if (!coverage.equals(recorded.put(List.of(view.name(), measure.fingerprint()), coverage))) {
      store.revisions(definitions.pipeline(), view.name()).covered(measure.fingerprint(), coverage);
    }
  }

  private Revisions.Coverage coverage(View view, Measure measure) {
    long lost = Math.max(lapsedBefore, newestRefused);
    for (Map.Entry<EventSchema, Long> seen : newestBySchema.entrySet()) {
      if (definitions.events().fields().stream()
          .anyMatch(field -> seen.getKey().lacks(field) && view.reads(measure, field))) {
        lost = Math.max(lost, seen.getValue());
      }
    }
    TimeWindow window = measure.window();
    // A lifetime begins with the first event, whenever that was.
    boolean unspanned = oldest == Long.MAX_VALUE || window.lower().isEmpty();
    return new Revisions.Coverage(
        part.cut().values().stream().reduce(0L, Long::sum),
        unspanned ? Long.MAX_VALUE : window.leaves(oldest - 1),
        lost == Long.MIN_VALUE ? lost : window.leaves(lost));
  }
}
