/**
 * Talks to Flink: configures jobs, submits them to a session cluster or runs them in this process,
 * monitors and stops them, and reads their savepoints.
 *
 * <p>The classes here perform single operations. The {@code lifecycle} package combines them into
 * operations of several steps, such as an upgrade.
 */
@NullMarked
package dev.footfall.cluster;

import org.jspecify.annotations.NullMarked;
