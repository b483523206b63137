package dev.footfall.client;

import java.time.LocalDate;
import java.util.List;

/**
 * A user who had events of the type that a {@link Users} query asked for.
 *
 * @param id the user's id
 * @param dates the dates of the query on which the user had such an event, in ascending order
 * @param events the first page of those events, newest first; empty unless the query used {@link
 *     Users#withEvents}
 */
public record ActiveUser(String id, List<LocalDate> dates, ResultPage<UserEvent> events) {}
