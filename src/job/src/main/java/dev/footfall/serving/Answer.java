package dev.footfall.serving;

import dev.footfall.client.Status;
import dev.footfall.feature.RequestView;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The answer to one request, with everything that it was computed from. Its arrays must not be
 * changed, because the request log reads them later on another thread.
 *
 * @param inputFingerprints as {@link InputFingerprints} gives them for the view
 * @param now the value of {@code NOW()}, which is the time just before the first read
 * @param requests the values of the request's columns in each row
 * @param rows the outputs for each of those
 * @param inputs the stored rows that were read, each once
 * @param joins which of those each row used
 */
public record Answer(
    String pipeline,
    RequestView view,
    Map<String, Map<String, String>> inputFingerprints,
    long now,
    List<@Nullable Object[]> requests,
    List<@Nullable Object[]> rows,
    List<InputRow> inputs,
    List<Join> joins) {

  /** Replaces the as-of time of a key that has no stored row. */
  public static final long NO_ROW = Long.MIN_VALUE;

  /** Says that the request's row with this index used the stored row with this key. */
  public record Join(int row, RequestView.Input input, List<String> key) {}

  /**
   * What was read for one key.
   *
   * @param values one for each of the input's columns
   * @param statuses the status of each of those values
   * @param asOf the as-of time of a view's row or the version time of a keyed table's, or {@link
   *     #NO_ROW}
   * @param currentAt the wall-clock time up to which the pipeline had confirmed its writes before
   *     the read
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record InputRow(
      RequestView.Input input,
      List<String> key,
      @Nullable Object[] values,
      Status[] statuses,
      long asOf,
      long currentAt) {}
}
