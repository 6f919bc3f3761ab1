# A leader and a follower for each partition. Writes go on with one broker down, and then have one copy.
# The controllers stay at three, since a failover needs a majority of them.
brokers:
  replicas: 2
