/**
 * The checks behind {@code footfall doctor}, which examine the servers, pipelines and tables and
 * tell the user what to fix. The checks only read, and never change anything.
 */
@NullMarked
package dev.footfall.doctor;

import org.jspecify.annotations.NullMarked;
