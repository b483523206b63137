package dev.footfall.client;

import java.util.List;

/**
 * Says that a request view read a stored value that may not be reliable.
 *
 * @param input the stored view or keyed table
 * @param column its feature or column
 * @param status {@link Status#STALE}, {@link Status#FILLING}, {@link Status#INCOMPLETE} or {@link
 *     Status#UNREADABLE}
 * @param rows the indexes of the request's rows that read such a value, in order
 */
public record InputStatus(String input, String column, Status status, List<Integer> rows) {
  public InputStatus {
    rows = List.copyOf(rows);
  }
}
