/**
 * Operations of several steps on a pipeline: starting, upgrading, publishing, erasing and
 * verifying. Each operation is a class. {@link Deployment} has the steps on a single Flink job that
 * they share.
 *
 * <p>Nothing here prints. An operation reports to listeners that its caller, the command line or
 * the SQL catalog, passes in. Any operation that starts, stops or replaces a job should hold the
 * pipeline's lock.
 */
@NullMarked
package dev.footfall.lifecycle;

import org.jspecify.annotations.NullMarked;
