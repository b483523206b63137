package dev.footfall.store.meta;

import dev.footfall.schema.Manifest.FeatureManifest;
import dev.footfall.schema.Manifest.ViewManifest;
import dev.footfall.schema.ViewSchema;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Records which features of a view one pipeline owns, and what they mean. If the pipeline has
 * dropped the view, the record remains with no features. It is stored as JSON.
 *
 * @param key the canonical texts of the key columns
 * @param revision increases whenever the features change, which makes the job rewrite every row
 * @param meanings the current definition of each owned feature, by qualifier
 * @param retired the qualifiers that the pipeline has given up, each with the highest timestamp
 *     that its cells can have
 * @param ownInstant whether the pipeline writes its as-of time to a cell of its own, because
 *     another pipeline owns {@code meta:as_of}
 * @param userColumn the index of {@code user_id} in the key, or -1
 * @param replacedAt the wall-clock time at which a feature was last dropped or changed, or 0
 */
public record ColumnOwnership(
    String pipeline,
    ViewSchema view,
    List<String> key,
    long revision,
    Map<String, Meaning> meanings,
    Map<String, Long> retired,
    boolean ownInstant,
    int userColumn,
    long replacedAt) {

  /** A reader does not use a copy of the ownership that is older than this. */
  public static final Duration MAX_AGE = Duration.ofSeconds(4);

  /** The owner of imported columns. No pipeline can have this name. */
  public static final String IMPORT = "(import)";

  /**
   * The current definition of one qualifier.
   *
   * @param revision the revision that introduced this definition; 0 if the pipeline began with it
   * @param above cells with a timestamp at or below this belong to an earlier definition, and read
   *     as NULL
   * @param empty the encoded value over no events, in hex; null if that value is NULL
   * @param readsKey whether the value over no events depends on the key, in which case it is not
   *     stored; null in a record of layout 1
   */
  public record Meaning(
      String fingerprint,
      List<String> measures,
      long revision,
      long above,
      @Nullable String empty,
      @Nullable Boolean readsKey) {}

  /** Returns the ownership of a pipeline that has not written to the view yet. */
  public static ColumnOwnership blank(String pipeline, ViewSchema view) {
    return new ColumnOwnership(
        pipeline,
        new ViewSchema(view.name(), view.keys(), List.of()),
        List.of(),
        0,
        Map.of(),
        Map.of(),
        false,
        -1,
        0);
  }

  public boolean isOf(String somePipeline, String someView) {
    return pipeline.equals(somePipeline) && view.name().equals(someView);
  }

  public boolean owns(String qualifier) {
    return meanings.containsKey(qualifier);
  }

  /** Whether these columns are imported, so that no job keeps them current. */
  public boolean isImport() {
    return pipeline.equals(IMPORT);
  }

  public boolean hasFeatures() {
    return !meanings.isEmpty();
  }

  /** Returns the qualifier of the cell that holds this owner's as-of time. */
  public String asOfQualifier() {
    return ownInstant ? ViewSchema.AS_OF + ":" + pipeline : ViewSchema.AS_OF;
  }

  public ColumnOwnership placed(boolean own, int user) {
    return new ColumnOwnership(
        pipeline, view, key, revision, meanings, retired, own, user, replacedAt);
  }

  /** Whether this record was last written by a Footfall that knew only layout 1. */
  public boolean isOfLayoutOne() {
    return meanings.values().stream().anyMatch(meaning -> meaning.readsKey() == null);
  }

  /**
   * Returns a copy with a new revision, so that the job writes every row again. The existing values
   * stay readable.
   */
  public ColumnOwnership rewritten() {
    return new ColumnOwnership(
        pipeline, view, key, nextRevision(), meanings, retired, ownInstant, userColumn, replacedAt);
  }

  /**
   * Returns a copy that records each feature's value over no events, as {@link Meaning} describes.
   */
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
    return new ColumnOwnership(
        pipeline, view, key, revision, now, retired, ownInstant, userColumn, replacedAt);
  }

  /**
   * Returns the ownership after the view's definition has been replaced.
   *
   * @param ceiling supplies the highest timestamp of any cell so far. It is called only if a
   *     feature changes.
   * @param hasPast whether the pipeline has run before, so that a new feature has to be filled
   */
  public ColumnOwnership revised(
      ViewSchema schema, ViewManifest manifest, LongSupplier ceiling, boolean hasPast) {
    if (manifest.features().size() == meanings.size()
        && manifest.features().stream().allMatch(this::keeps)) {
      return new ColumnOwnership(
          pipeline,
          schema,
          manifest.key(),
          revision,
          meanings,
          retired,
          ownInstant,
          userColumn,
          replacedAt);
    }
    long timestamp = ceiling.getAsLong();
    long next = nextRevision();
    Map<String, Meaning> now = new TreeMap<>();
    for (FeatureManifest feature : manifest.features()) {
      Meaning fresh =
          new Meaning(
              feature.fingerprint(),
              feature.measures(),
              hasPast ? next : 0,
              timestamp,
              null,
              false);
      now.put(
          feature.qualifier(),
          keeps(feature) ? meanings.getOrDefault(feature.qualifier(), fresh) : fresh);
    }
    Map<String, Long> gone = new TreeMap<>(retired);
    meanings.keySet().forEach(qualifier -> gone.put(qualifier, timestamp));
    gone.keySet().removeAll(now.keySet());
    boolean onlyAdds = now.entrySet().containsAll(meanings.entrySet());
    long replaced = onlyAdds ? replacedAt : System.currentTimeMillis();
    return new ColumnOwnership(
        pipeline, schema, manifest.key(), next, now, gone, ownInstant, userColumn, replaced);
  }

  public ColumnOwnership emptied(LongSupplier ceiling) {
    return revised(
        blank(pipeline, view).view(), new ViewManifest(view.name(), key, List.of()), ceiling, true);
  }

  /** Returns the highest timestamp of the cells that the pipeline has given up. */
  public long retiredUpTo() {
    return retired.values().stream().reduce(0L, Math::max);
  }

  /**
   * Returns for how many more milliseconds a reader may take the cells to mean what they did before
   * the last change. No cell may be written or deleted until then.
   */
  public long noticeLeft() {
    long left = replacedAt + MAX_AGE.toMillis() - System.currentTimeMillis();
    return Math.max(0, Math.min(MAX_AGE.toMillis(), left));
  }

  /** Returns a copy whose notice begins now, unless an earlier record has the same one. */
  public ColumnOwnership noticedAfter(OwnershipRegistry earlier) {
    boolean known =
        earlier.of(pipeline, view.name()).map(was -> was.replacedAt == replacedAt).orElse(true);
    return known
        ? this
        : new ColumnOwnership(
            pipeline,
            view,
            key,
            revision,
            meanings,
            retired,
            ownInstant,
            userColumn,
            System.currentTimeMillis());
  }

  private long nextRevision() {
    return Math.max(revision + 1, System.currentTimeMillis());
  }

  private boolean keeps(FeatureManifest feature) {
    Meaning meaning = meanings.get(feature.qualifier());
    return meaning != null && meaning.fingerprint().equals(feature.fingerprint());
  }
}
