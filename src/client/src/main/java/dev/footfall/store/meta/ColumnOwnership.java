package dev.footfall.store.meta;

import dev.footfall.schema.Manifest.FeatureManifest;
import dev.footfall.schema.Manifest.ViewManifest;
import dev.footfall.schema.ViewSchema;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One pipeline's part of a view. That of a dropped view has no features.
 *
 * @param key the canonical texts of the key columns
 * @param revision rises whenever the features change; the job then rewrites every row
 * @param meanings by qualifier
 * @param retired the qualifiers given up, each with the highest stamp that its cells can have
 * @param ownInstant whether its instant has a cell of its own, as another has {@code meta:as_of}
 * @param userColumn the place of {@code user_id} in the key, or -1
 */
public record ColumnOwnership(
    String pipeline,
    ViewSchema view,
    List<String> key,
    long revision,
    Map<String, Meaning> meanings,
    Map<String, Long> retired,
    boolean ownInstant,
    int userColumn) {
  /** The owner of imported columns. No pipeline can have this name. */
  public static final String IMPORT = "(import)";

  /**
   * What a qualifier means.
   *
   * @param revision the one that gave it this meaning; 0 if the pipeline began with it
   * @param above cells stamped no higher than this hold an earlier meaning, and read as NULL
   * @param empty in hex, the cell of its value over no events, unless that is NULL
   * @param readsKey whether its value over no events depends on the key, so that none is stored;
   *     null in a claim of layout 1
   */
  public record Meaning(
      String fingerprint,
      List<String> measures,
      long revision,
      long above,
      @Nullable String empty,
      @Nullable Boolean readsKey) {}

  /** The claim of a pipeline that has yet to write to the view. */
  public static ColumnOwnership blank(String pipeline, ViewSchema view) {
    return new ColumnOwnership(
        pipeline,
        new ViewSchema(view.name(), view.keys(), List.of()),
        List.of(),
        0,
        Map.of(),
        Map.of(),
        false,
        -1);
  }

  public boolean isOf(String somePipeline, String someView) {
    return pipeline.equals(somePipeline) && view.name().equals(someView);
  }

  public boolean owns(String qualifier) {
    return meanings.containsKey(qualifier);
  }

  /** Whether its cells are imported, and so kept current by no job. */
  public boolean isImport() {
    return pipeline.equals(IMPORT);
  }

  public boolean hasFeatures() {
    return !meanings.isEmpty();
  }

  /** The qualifier of the instant that its features are as of. */
  public String instant() {
    return ownInstant ? ViewSchema.AS_OF + ":" + pipeline : ViewSchema.AS_OF;
  }

  public ColumnOwnership placed(boolean own, int user) {
    return new ColumnOwnership(pipeline, view, key, revision, meanings, retired, own, user);
  }

  /** Whether its rows were last claimed by a Footfall that knew only layout 1. */
  public boolean isOfLayoutOne() {
    return meanings.values().stream().anyMatch(meaning -> meaning.readsKey() == null);
  }

  /**
   * This claim under a new revision, so that the job writes every row again. No value is hidden.
   */
  public ColumnOwnership rewritten() {
    return new ColumnOwnership(
        pipeline, view, key, nextRevision(), meanings, retired, ownInstant, userColumn);
  }

  /** This claim with its features' values over no events, by qualifier, as in {@link Meaning}. */
  public ColumnOwnership overNoEvents(Map<String, String> empty, Set<String> readingKey) {
    Map<String, Meaning> now = new TreeMap<>(meanings);
    now.replaceAll(
        (qualifier, was) ->
            new Meaning(
                was.fingerprint(),
                was.measures(),
                was.revision(),
                was.above(),
                empty.get(qualifier),
                readingKey.contains(qualifier)));
    return new ColumnOwnership(pipeline, view, key, revision, now, retired, ownInstant, userColumn);
  }

  /**
   * This claim for a new form of the view.
   *
   * @param ceiling gives the highest stamp of any cell so far; asked only if a feature changes
   * @param hasPast whether the pipeline has run before, so that a new feature has to catch up
   */
  public ColumnOwnership revised(
      ViewSchema schema, ViewManifest outline, LongSupplier ceiling, boolean hasPast) {
    if (outline.features().size() == meanings.size()
        && outline.features().stream().allMatch(this::keeps)) {
      return new ColumnOwnership(
          pipeline, schema, outline.key(), revision, meanings, retired, ownInstant, userColumn);
    }
    long stamp = ceiling.getAsLong();
    long next = nextRevision();
    Map<String, Meaning> now = new TreeMap<>();
    for (FeatureManifest feature : outline.features()) {
      Meaning fresh =
          new Meaning(
              feature.fingerprint(), feature.measures(), hasPast ? next : 0, stamp, null, false);
      now.put(
          feature.qualifier(),
          keeps(feature) ? meanings.getOrDefault(feature.qualifier(), fresh) : fresh);
    }
    Map<String, Long> gone = new TreeMap<>(retired);
    meanings.keySet().forEach(qualifier -> gone.put(qualifier, stamp));
    gone.keySet().removeAll(now.keySet());
    return new ColumnOwnership(
        pipeline, schema, outline.key(), next, now, gone, ownInstant, userColumn);
  }

  public ColumnOwnership emptied(LongSupplier ceiling) {
    return revised(
        blank(pipeline, view).view(), new ViewManifest(view.name(), key, List.of()), ceiling, true);
  }

  /** The highest stamp of the cells that it has given up. */
  public long retiredUpTo() {
    return retired.values().stream().reduce(0L, Math::max);
  }

  private long nextRevision() {
    return Math.max(revision + 1, System.currentTimeMillis());
  }

  private boolean keeps(FeatureManifest feature) {
    Meaning meaning = meanings.get(feature.qualifier());
    return meaning != null && meaning.fingerprint().equals(feature.fingerprint());
  }
}
