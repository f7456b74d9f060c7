/* SPDX-License-Identifier: GPL-2.0 */
/* /sys/kernel/ina, whose files derive from the tables of tunables and counters. */
#ifndef INA_KMOD_SYSFS_H
#define INA_KMOD_SYSFS_H

int ina_sysfs_init(void);
void ina_sysfs_exit(void);

#endif /* INA_KMOD_SYSFS_H */
