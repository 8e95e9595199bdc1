"""Everything that sentences have said: own ship and AIS. Live links and logs both end here."""

from dataclasses import dataclass, field

from chartfusion_gui.sensors.ais import AisDecoder, AisLog, AisMessage
from chartfusion_gui.sensors.readings import Decoder, Report
from chartfusion_gui.sensors.ship_log import ShipLog

Message = Report | AisMessage


@dataclass
class Instruments:
    ship: ShipLog = field(default_factory=ShipLog)
    ais: AisLog = field(default_factory=AisLog)
    _decoder: Decoder = field(default_factory=Decoder)
    _ais_decoder: AisDecoder = field(default_factory=AisDecoder)

    def decode(self, link: str, fields: list[str]) -> Message | None:
        if fields[0].endswith(("VDM", "VDO")):
            return self._ais_decoder.decode(link, fields)
        return self._decoder.decode(fields)

    def forget_before(self, time_s: float) -> None:
        """Keeps a live session's memory from growing."""
        for sources in self.ship.sources.values():
            for source in sources:
                source.series = source.series.since(time_s)
        for mmsi, target in list(self.ais.targets.items()):
            heard, target.fixes = (
                bool(target.fixes),
                [fix for fix in target.fixes if fix.time_s >= time_s],
            )
            if heard and not target.fixes:
                del self.ais.targets[mmsi]

    def add(self, time_s: float, link: str, message: Message) -> None:
        if isinstance(message, Report):
            self.ship.add(time_s, link, message)
            return
        self.ais.add(time_s, message)
        if report := message.own_report:
            self.ship.add(time_s, link, report)
