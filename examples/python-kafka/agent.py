"""Publishes one call on Kafka, and watches the results and the dead letters for what becomes of it.

    python agent.py order.get '{"order_id": "A-000017"}'
"""

import json
import os
import sys
import uuid

from confluent_kafka import Consumer, KafkaException, Producer, TopicPartition

BROKERS = {"bootstrap.servers": os.environ["REACH_KAFKA_BROKERS"]}
TOPICS = f"{os.environ.get('REACH_TOPIC_PREFIX', 'reach')}.{os.environ['REACH_TENANT']}"


def read_from_now(topics):
    """Fixes its position before anything is published, so that a quick result can't be missed."""
    consumer = Consumer({**BROKERS, "group.id": "python-agent", "enable.auto.commit": False})
    ends = []
    for topic in topics:
        metadata = consumer.list_topics(topic, timeout=30).topics[topic]
        if metadata.error:
            raise KafkaException(metadata.error)
        for partition in metadata.partitions:
            _, end = consumer.get_watermark_offsets(TopicPartition(topic, partition), timeout=30)
            ends.append(TopicPartition(topic, partition, end))
    consumer.assign(ends)
    return consumer


def publish(request_id, tool, arguments):
    """Publishing it again under the same id is safe: the call runs once."""

    def check(error, _message):
        if error:
            raise KafkaException(error)

    event = {
        "specversion": "1.0",
        "id": request_id,
        "source": "python-agent",
        "type": "reach.call",
        "data": {"tool": tool, "arguments": arguments},
    }
    headers = {"authorization": f"Bearer {os.environ['REACH_TOKEN']}", "content-type": "application/cloudevents+json"}
    # murmur2_random puts a key where Java's and Node's producers put it.
    producer = Producer({**BROKERS, "partitioner": "murmur2_random"})
    producer.produce(f"{TOPICS}.requests", json.dumps(event), request_id, headers=headers, on_delivery=check)
    producer.flush()


def events_about(consumer, request_id):
    while True:
        message = consumer.poll(1)
        if message is None:
            continue
        if message.error():
            raise KafkaException(message.error())
        event = json.loads(message.value())
        if event["data"].get("request_id") == request_id:
            yield event


def main(tool, arguments="{}"):
    request_id = str(uuid.uuid4())
    consumer = read_from_now([f"{TOPICS}.results", f"{TOPICS}.dead-letters"])
    try:
        publish(request_id, tool, json.loads(arguments))
        for event in events_about(consumer, request_id):
            print(event["type"], json.dumps(event["data"]), flush=True)
            if event["type"] != "reach.progress":
                return 0 if event["data"].get("status") == "succeeded" else 1
    finally:
        consumer.close()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
