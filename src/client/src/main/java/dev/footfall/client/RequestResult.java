package dev.footfall.client;

import dev.footfall.FootfallException;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** The answer of a request view. No method of this class calls the server. */
public final class RequestResult {
  /** Everything in an answer that is not a row. */
  record Meta(
      Instant now,
      String fingerprint,
      Map<String, String> models,
      List<InputStatus> inputs,
      List<String> ignored) {}

  private final List<RequestRow> rows;
  private final Meta meta;

  RequestResult(List<RequestRow> rows, Meta meta) {
    this.rows = rows;
    this.meta = meta;
  }

  /** Returns one row for each row of the request, in the same order. */
  public List<RequestRow> rows() {
    return rows;
  }

  /**
   * Returns the only row.
   *
   * @throws FootfallException if the request had no rows, or several
   */
  public RequestRow row() {
    if (rows.size() != 1) {
      throw new FootfallException("The answer has " + rows.size() + " rows. Call rows().");
    }
    return rows.get(0);
  }

  /** Returns the value that {@code NOW()} had. */
  public Instant now() {
    return meta.now();
  }

  /** Returns a text that changes when the meaning of an output does. */
  public String fingerprint() {
    return meta.fingerprint();
  }

  /** Returns the hash of each model that the view uses, by its path. */
  public Map<String, String> models() {
    return meta.models();
  }

  /** Lists the stored values that were not reliable. It is empty when all is well. */
  public List<InputStatus> inputs() {
    return meta.inputs();
  }

  /** Returns the columns that were sent, and skipped under {@link Requests#ignoringUnknown}. */
  public List<String> ignored() {
    return meta.ignored();
  }

  @Override
  public String toString() {
    return rows.toString();
  }
}
