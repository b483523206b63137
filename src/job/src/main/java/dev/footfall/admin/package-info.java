/**
 * Administers the HBase tables of a namespace. It creates and checks tables, records which pipeline
 * owns which columns, locks a pipeline while a command changes it, archives rows, and deletes the
 * rows of erased users.
 *
 * <p>Calls here block, and none is on the per-event path. Commands may run at the same time, so the
 * column ownership and the locks change only by compare-and-set, and a table that another command
 * has just created counts as created.
 */
@NullMarked
package dev.footfall.admin;

import org.jspecify.annotations.NullMarked;
