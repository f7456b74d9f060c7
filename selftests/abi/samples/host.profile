{
 "version": 1,
 "meter": "memory",
 "processor": "an invented one",
 "hardware": {
  "numa0": "present",
  "gpu0": "a device at 0000:10:00.0, 2 below numa0",
  "gpu1": "a device at 0000:11:00.0, 2 below numa0",
  "gpu2": "a device at 0000:12:00.0, 2 below numa0",
  "gpu3": "a device at 0000:13:00.0, 2 below numa0",
  "nic0": "a device at 0000:20:00.0, 2 below numa0"
 },
 "sets": {
  "gpu0>gpu1:write gpu1>gpu0:write": 12.7,
  "gpu0>gpu1:write": 19.3,
  "gpu1>gpu0:write": 25.7,
  "gpu0>gpu1:numa0": 11.5,
  "gpu0>gpu1:read": 33.4,
  "gpu1>gpu0:numa0": 12.9,
  "gpu1>gpu0:read": 34.6,
  "gpu0>gpu1:read gpu1>gpu0:read": 16.7,
  "gpu0>gpu1:read gpu1>gpu0:write": 16.1,
  "gpu0>gpu1:write gpu1>gpu0:read": 15.5,
  "gpu0>gpu1:write gpu1>gpu0:numa0": 8.1,
  "gpu0>gpu1:read gpu1>gpu0:numa0": 9.2,
  "gpu0>gpu1:numa0 gpu1>gpu0:write": 8.3,
  "gpu0>gpu1:numa0 gpu1>gpu0:read": 9.4,
  "gpu0>gpu1:numa0 gpu1>gpu0:numa0": 6.5
 }
}
