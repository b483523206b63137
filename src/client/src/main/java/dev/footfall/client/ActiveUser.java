package dev.footfall.client;

import java.time.LocalDate;
import java.util.List;

/**
 * A user who had events of a type.
 *
 * @param dates those of the query's on which they had any
 * @param events the first page of those events, if they were asked for
 */
public record ActiveUser(String id, List<LocalDate> dates, ResultPage<UserEvent> events) {}
